import { keyOf } from "@lazy/core/accept/protected-files";
import { isLazyError } from "@lazy/core/errors";
import { isSerious } from "@lazy/core/review/verdict";
import { whyParentUnavailable } from "@lazy/core/tasks/tree";
import type { Branch } from "@lazy/db/client";
import { deleteRefs, listRefs } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import { QUICK_REFRESH_MS, refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
import { withChildFlags } from "../../branches/task-flags";
import { publishBranch, taskRef } from "../../branches/task-refs";
import { protectedChangesOf } from "../../branches/undecided-files";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import { repoOf } from "../../kernel/places";
import { shortId } from "../../kernel/secrets";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { readTask } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { changeTask } from "../../lifecycle/change-task";
import { parentFacts } from "../../lifecycle/family";
import { closeAccept, endAccept } from "../accept/end-accept";
import type { ReviewGate } from "../review/review-gate";
import { readReviewGate } from "../review/review-gate";
import { prepareLanding } from "./landing-commit";
import type { Landing, Round } from "./prepare-commit";

/**
 * A parent's head is a column, so here the commit point is one transaction that moves it and completes the
 * child. If the parent's agent moved it first, nothing happens, and the caller tries again.
 */
export async function landOnParent(engine: Engine, accept: Landing, parentId: string): Promise<Round> {
  const { task } = accept;
  let isUnsynced = false;
  try {
    const fresh = await refreshProject(engine, task.project, QUICK_REFRESH_MS);
    task.project = fresh.project;
    isUnsynced = (await unsyncedCopy(repoOf(engine, task.projectId), fresh.origin, task)) !== null;
  } catch (error) {
    // The target is in Lazy, so an origin that is down blocks nothing.
    if (!isLazyError(error)) throw error;
  }
  const seen = await readTask(engine.db, parentId);
  const branch = branchOf(seen);
  await publishBranch(engine, seen);
  const prepared = await prepareLanding(engine, accept, branch.head, isUnsynced);
  if (prepared.kind === "checking") return "checking";
  if (prepared.kind === "refused") {
    await endAccept(engine, accept, task.projectId, { state: "refused", reasons: prepared.reasons });
    return "look again";
  }
  const { commit } = prepared;
  const settings = settingsOf(engine, task.project);
  const measured = await measureBranch(engine, task.projectId, { ...branch, head: commit }, settings);
  const childFlags = await withChildFlags(
    engine,
    seen,
    accept.id,
    await readTask(engine.db, task.id),
    settings,
  );
  const isOverReview = accept.actor === "agent" && accept.overrides.includes("review");

  const hasLanded = await transact(engine, async (change) => {
    await lockProject(change, task.projectId);
    const parent = await lockTask(change, parentId);
    const child = await lockTask(change, task.id);
    if (
      child.parentId !== parentId ||
      branchOf(parent).head !== branch.head ||
      whyParentUnavailable(parentFacts(parent))
    )
      return false;
    // Read before `closeAccept`, which marks the reviews as landed.
    const gate = isOverReview ? await readReviewGate(change.tx, child, settings, accept.actor) : null;
    if (!(await closeAccept(change, child, accept, { state: "landed", commit }))) return false;
    if (gate?.holds.length) await raiseOverride(change, accept, parent, gate);
    const event = { kind: "child_accepted", by: accept };
    await changeTask(change, parent, event, {
      branch: { ...measured, childFlags, floor: commit, ...passedUp(task, parent) },
    });
    return true;
  });
  if (!hasLanded) return "look again";
  await tidyAfterLanding(engine, task);
  return "done";
}

/** Brings the refs up to date once a subtask has landed. Safe to repeat. */
export async function tidyAfterLanding(
  engine: Engine,
  { id, projectId, parentId }: Pick<Task, "id" | "projectId" | "parentId">,
): Promise<void> {
  if (!parentId) return;
  await publishBranch(engine, { id: parentId, projectId });
  const repo = repoOf(engine, projectId);
  await deleteRefs(repo, await listRefs(repo, [taskRef(id, "passing", "")]));
}

/** The child's approvals and justifications pass to the parent, so that nobody has to give them again. */
function passedUp(child: Task, parent: Task): Pick<Branch, "approvals" | "justified" | "justification"> {
  const [from, to] = [branchOf(child), branchOf(parent)];
  const changed = protectedChangesOf(child).map(keyOf);
  const also = (list: "approvals" | "justified") => [
    ...new Set([...to[list], ...from[list].filter((key) => changed.includes(key))]),
  ];
  const explained = changed.length > 0 && from.justification && `From ${child.code}: ${from.justification}`;
  return {
    approvals: also("approvals"),
    justified: also("justified"),
    justification: [to.justification, explained].filter(Boolean).join("\n\n") || null,
  };
}

/** A driver may accept over a review, but a raised item always tells the person who reviews the cluster. */
async function raiseOverride(
  { tx, now }: Change,
  accept: Landing,
  cluster: Task,
  gate: ReviewGate,
): Promise<void> {
  const { code } = accept.task;
  const latest = [gate.reviews.findLast(({ kind }) => kind === "separate"), gate.reviews.at(-1)];
  await tx.raisedItem.create({
    data: {
      id: shortId(),
      taskId: cluster.id,
      isOwn: false,
      about: code,
      createdAt: now,
      turn: await tx.turn.count({ where: { taskId: cluster.id } }),
      blocking: latest.some((review) => review?.findings.some(isSerious)),
      title: `${code} was accepted over its review`,
      explanation: [
        `The driver's reason: ${accept.overrideReason}`,
        ...gate.holds.map(({ fault }) => fault),
      ].join("\n\n"),
    },
  });
}
