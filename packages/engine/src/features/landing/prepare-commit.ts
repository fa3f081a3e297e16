import { isDeepStrictEqual } from "node:util";
import { UNSYNCED } from "@lazy/core/accept/origin-reasons";
import type { Reason } from "@lazy/core/errors";
import type { Accept, Project, User } from "@lazy/db/client";
import { branchOf } from "../../branches/branch-of";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { checkSettings, linkToAccept } from "../../runs/read-checks";
import { missingObjects } from "../accept/ask-origin";
import { evaluateAccept } from "../accept/evaluate-accept";
import { squashCommit } from "../accept/squash-commit";
import { ensureCheck } from "./ensure-check";

export type Landing = Accept & { task: Task & { owner: User; project: Project } };

export type Prepared =
  { kind: "ready"; commit: string } | { kind: "refused"; reasons: Reason[] } | { kind: "checking" };

/** The commit that may land on `tip`, once nothing blocks it and the project's check has passed on it. */
export async function prepareCommit(
  engine: Engine,
  accept: Landing,
  tip: string,
  isUnsynced: boolean,
): Promise<Prepared> {
  const { task, actor, overrides } = accept;
  const {
    blockers,
    warnings,
    tree,
    check: latest,
  } = await evaluateAccept(engine, task.project, task, tip, {
    actor,
    overrides,
    fromOrigin: isUnsynced ? [UNSYNCED] : [],
    acceptId: accept.id,
    // The landing asks the forge itself.
    withoutForge: task.pullState === "open",
    reviewedHead: accept.head,
  });
  const commit = tree && (await squashCommit(engine, task, { tree, onto: tip, message: accept.message }));
  const move = commit ? { onto: tip, commit } : { onto: branchOf(task).base, commit: accept.head };
  const reasons = [...blockers, ...(await missingObjects(engine, task.project, move))];
  if (!tree || !commit || reasons.length) return { kind: "refused", reasons };
  if (!isDeepStrictEqual(warnings, accept.warnings))
    await engine.db.accept.updateMany({ where: { id: accept.id }, data: { warnings } });
  const ready = async (): Promise<Prepared> => {
    const isSeen = latest?.endedAt && latest.onto === tip && latest.tree === tree;
    if (isSeen && latest.acceptId !== accept.id) await linkToAccept(engine.db, latest, accept.id);
    return { kind: "ready", commit };
  };
  if (!settingsOf(engine, task.project).automation.accept_check || overrides.includes("check"))
    return ready();
  const { head, target } = accept;
  const settings = await checkSettings(engine, engine.db, task.projectId);
  const check = await ensureCheck(
    engine,
    accept,
    { head, target, onto: tip, tree, commit, settings },
    latest,
  );
  if (check === "passed") return ready();
  if (check === "running") return { kind: "checking" };
  return check === "look again"
    ? prepareCommit(engine, accept, tip, isUnsynced)
    : { kind: "refused", reasons: [check] };
}

export type Round = "later" | "checking" | "look again" | JobResult;
