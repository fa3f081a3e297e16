import { checkFailed } from "@lazy/core/accept/check-reasons";
import { bisectTips } from "@lazy/core/evidence/blame";
import type { Check } from "@lazy/db/client";
import { mergeOver } from "@lazy/git/merge";
import { branchOf } from "../../branches/branch-of";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { topics } from "../../kernel/topics";
import { checkSettings, latestCheck } from "../../runs/read-checks";
import { squashCommit } from "../accept/squash-commit";
import { tipsBefore } from "../accept/target-tips";
import { awaitedCheck, queueAcceptCheck } from "./accept-checks";
import { type Landing, type Round, refuse } from "./landing";

/** Enough to see that a task passes alone, and to find one among a stack's worth of tasks. */
const MOST_BISECTS = 6;

/**
 * Makes a failure the task's own, and gives its output. A stack's is, once all below the task has landed: it saw
 * the very files of the task's merge with `tip`.
 */
async function adoptFailure({ db }: Engine, accept: Landing, { id }: Check, tip: string): Promise<string> {
  const { run } = await db.check.update({
    where: { id },
    data: { cause: "accept", onto: tip, acceptId: accept.id },
    select: { run: { select: { failure: true } } },
  });
  return run.failure ?? "";
}

/** Refuses all that have been checked on a target that fails. One that came later may fix it, and gets its own check. */
export async function blameTarget(
  engine: Engine,
  lead: Landing,
  waiting: Landing[],
  failure: Check,
  tip: string,
): Promise<Round> {
  const blame = { kind: "target" } as const;
  const output = await adoptFailure(engine, lead, failure, tip);
  await engine.db.check.updateMany({ where: { id: failure.id }, data: { blame } });
  const checked = [lead, ...waiting.filter(({ checkId }) => checkId)];
  return refuse(engine, lead, checked, checkFailed(lead.target, { output, blame, isSynced: false }));
}

/** Takes an accept out of the queue, so that the others go on while `blameFailure` looks for the cause. */
export async function failAccept(
  engine: Engine,
  accept: Landing,
  failure: Check,
  tip: string,
): Promise<Round> {
  await adoptFailure(engine, accept, failure, tip);
  await engine.db.accept.updateMany({
    where: { id: accept.id, state: "landing" },
    data: { hasFailed: true },
  });
  engine.signals.publish([topics.task(accept.taskId), topics.queue(accept.task.projectId)]);
  return "look again";
}

/** Checks a failed task on earlier tips of its target until the task that it fails with is found, then refuses. */
export async function blameFailure(engine: Engine, accept: Landing): Promise<Round> {
  const { db } = engine;
  const { task } = accept;
  const awaited = await awaitedCheck(engine, accept);
  if (awaited.kind === "running") return "checking";
  const failure = await latestCheck(db, task.id);
  if (!failure) throw new Error(`The failed check of ${task.code} is gone`);
  const { base } = branchOf(task);
  const { blame, next } = bisectTips(await tipsBefore(engine, task, failure));

  const bisects = await db.check.count({ where: { acceptId: accept.id, cause: "bisect" } });
  const { settings } = failure;
  const isCurrent = settings === (await checkSettings(engine, db, task.projectId));
  if (next && settings && isCurrent && awaited.kind !== "lost" && bisects < MOST_BISECTS) {
    const onto = next.commit;
    const { kind, tree } = await mergeOver(repoOf(engine, task.projectId), base, onto, accept.head);
    if (kind === "clean") {
      const commit = await squashCommit(engine, task, { tree, onto, message: accept.message });
      return queueAcceptCheck(engine, accept, [accept], { onto, tree, commit, settings, cause: "bisect" });
    }
  }
  if (blame) await db.check.updateMany({ where: { id: failure.id }, data: { blame } });
  const output = failure.run.failure ?? "";
  const reason = checkFailed(accept.target, { output, blame, isSynced: base === failure.onto });
  return refuse(engine, accept, [accept], reason);
}
