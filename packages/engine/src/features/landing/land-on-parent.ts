import { keyOf } from "@lazy/core/accept/protected-files";
import { isLazyError } from "@lazy/core/errors";
import { isSerious } from "@lazy/core/review/verdict";
import type { Settings } from "@lazy/core/settings/schema";
import { whyParentUnavailable } from "@lazy/core/tasks/tree";
import type { Branch } from "@lazy/db/client";
import { deleteRefs, listRefs } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { measureBranch } from "../../branches/measure-branch";
import type { OpenOrigin } from "../../branches/origin/origin";
import { QUICK_REFRESH_MS, refreshProject } from "../../branches/origin/refresh-project";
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
import { closeAccept } from "../accept/end-accept";
import type { ReviewGate } from "../review/review-gate";
import { readReviewGate } from "../review/review-gate";
import type { Landing, Round } from "./landing";
import { type Landed, prepareLanding } from "./landing-commit";

/**
 * A parent's head is a column, so here the commit point is one transaction that moves it and completes the
 * stack's children. If the parent's agent moved it first, nothing happens, and the caller tries again.
 */
export async function landOnParent(engine: Engine, lead: Landing, parentId: string): Promise<Round> {
  const { task } = lead;
  let origin: OpenOrigin | null = null;
  try {
    ({ origin, project: task.project } = await refreshProject(engine, task.project, QUICK_REFRESH_MS));
  } catch (error) {
    // The target is in Lazy, so an origin that is down blocks nothing.
    if (!isLazyError(error)) throw error;
  }
  const seen = await readTask(engine.db, parentId);
  const branch = branchOf(seen);
  await publishBranch(engine, seen);
  const landings = await prepareLanding(engine, lead, { tip: branch.head, origin });
  if (!Array.isArray(landings)) return landings;
  const head = landings.at(-1)?.commit ?? branch.head;
  const settings = settingsOf(engine, task.project);
  const measured = await measureBranch(engine, task.projectId, { ...branch, head }, settings);
  const accepts = landings.map(({ accept }) => accept);
  const childFlags = await withChildFlags(engine, seen, accepts, settings);

  const hasLanded = await transact(engine, async (change) => {
    await lockProject(change, task.projectId);
    let parent = await lockTask(change, parentId);
    const where = { id: { in: accepts.map(({ id }) => id) }, state: "landing", task: { parentId } } as const;
    if (
      (await change.tx.accept.count({ where })) < accepts.length ||
      branchOf(parent).head !== branch.head ||
      whyParentUnavailable(parentFacts(parent))
    )
      return false;
    for (const landing of landings) {
      await completeChild(change, { ...landing, top: head }, parent, settings);
      parent = await changeTask(
        change,
        parent,
        { kind: "child_accepted", by: landing.accept },
        { branch: { ...measured, childFlags, floor: head, ...passedUp(landing.accept.task, parent) } },
      );
    }
    return true;
  });
  if (!hasLanded) return "look again";
  await tidyAfterLanding(
    engine,
    accepts.map((accept) => accept.task),
  );
  return accepts.includes(lead) ? "done" : "look again";
}

async function completeChild(
  change: Change,
  { accept, commit, top }: Landed & { top: string },
  parent: Task,
  settings: Settings,
): Promise<void> {
  const child = await lockTask(change, accept.taskId);
  const isOverReview = accept.actor === "agent" && accept.overrides.includes("review");
  // Read before `closeAccept`, which marks the reviews as landed.
  const gate = isOverReview ? await readReviewGate(change.tx, child, settings, accept.actor) : null;
  if (!(await closeAccept(change, child, accept, { state: "landed", commit, top })))
    throw new Error(`The accept of ${child.code} changed under the project's lock`);
  if (gate?.holds.length) await raiseOverride(change, accept, parent, gate);
}

/** Brings the refs up to date once subtasks of one parent have landed. Safe to repeat. */
export async function tidyAfterLanding(
  engine: Engine,
  tasks: Pick<Task, "id" | "projectId" | "parentId">[],
): Promise<void> {
  const [first] = tasks;
  if (!first?.parentId) return;
  await publishBranch(engine, { id: first.parentId, projectId: first.projectId });
  const repo = repoOf(engine, first.projectId);
  await deleteRefs(
    repo,
    await listRefs(
      repo,
      tasks.map(({ id }) => taskRef(id, "passing", "")),
    ),
  );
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
