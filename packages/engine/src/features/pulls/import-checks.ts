import { isLazyError } from "@lazy/core/errors";
import { dueFailures, failedChecks, ownFailures, plainLog } from "@lazy/core/forge/checks";
import type { CheckFailure, ForgeCheck } from "@lazy/core/forge/facts";
import { LIMITS } from "@lazy/core/limits";
import { checksNote } from "@lazy/core/prompts/forge-prompts";
import { isParked } from "@lazy/core/tasks/statuses";
import { branchOf } from "../../branches/branch-of";
import { SYSTEM } from "../../kernel/access/by";
import { addForgeNote, planForgeTurn } from "../../lifecycle/forge-inputs";
import { type OpenPullContext, updatePull, withLockedTask } from "./pull-context";

/**
 * Reads the checks of the pull request's head, and tells the agent once of each failure that the task caused.
 */
export async function importChecks(context: OpenPullContext): Promise<void> {
  const { engine, forge, pull, did } = context;
  const checks = await forge.listChecks(pull.head);
  const failed = failedChecks(checks);
  const firstFailureAt = failed.length ? (context.row.firstFailureAt ?? engine.now()) : null;
  const told = context.row.failuresTold.filter((name) => failed.some((check) => check.name === name));
  const isCurrent = branchOf(context.task).head === pull.head;
  // A failure that was rerun, or whose head is gone, no longer needs a turn.
  const failuresTold =
    (!told.length || !isCurrent) && (await withdrawUnread(context)) ? [] : context.row.failuresTold;
  await updatePull(context, { checks, firstFailureAt, failuresTold });
  if (!isCurrent || !isParked(context.task.status)) return;

  const due = dueFailures({ checks, firstFailureAt, told: failuresTold }, engine.now());
  if (!due.length) {
    if (failed.length > told.length) did.push("A check has failed, and Lazy waits for the others.");
    return;
  }
  const own = ownFailures(due, await forge.listChecks(pull.targetHead));
  const failures: CheckFailure[] = [];
  for (const check of own.slice(0, LIMITS.failuresRead)) failures.push(await readFailure(context, check));

  await withLockedTask(context, async (change, task) => {
    if (branchOf(task).head !== pull.head || !isParked(task.status)) return;
    const pullId = context.row.id;
    const names = due.map(({ name }) => name);
    await change.tx.pullRequest.update({ where: { id: pullId }, data: { failuresTold: { push: names } } });
    did.push(
      own.length ? "Passed the failed checks on to the agent." : "The same checks fail on the target too.",
    );
    if (!own.length) return;
    for (const { name, log: text } of failures) {
      const where = { pullId_name: { pullId, name } };
      await change.tx.checkLog.upsert({
        where,
        create: { pullId, name, text },
        update: { text },
        select: { name: true },
      });
    }
    const text = checksNote(forge, pull.head, failures, own.length - failures.length);
    const by = { ...SYSTEM, author: `${forge.name}'s checks` };
    await addForgeNote(change, task, by, { kind: "failed_check", text });
    await planForgeTurn(change, task);
  });
}

/** Logs are on another host, which a firewall may block permanently. */
const TRIES_FOR_A_LOG = 4;

async function readFailure({ forge, pull, row }: OpenPullContext, check: ForgeCheck): Promise<CheckFailure> {
  try {
    const failure = await forge.readFailure(pull.head, check);
    return { ...failure, log: plainLog(failure.log) };
  } catch (error) {
    if (!isLazyError(error) || error.details.retry_at) throw error;
    if (error.code === "forge_unreachable" && row.failures + 1 < TRIES_FOR_A_LOG) throw error;
    return {
      name: check.name,
      summary: `Its log could not be read. ${error.message}`,
      annotations: [],
      log: "",
    };
  }
}

/** Withdraws the unread notes of failed checks. Returns whether there were any. */
async function withdrawUnread(context: OpenPullContext): Promise<boolean> {
  const where = {
    taskId: context.task.id,
    kind: "failed_check",
    handedInTurn: null,
    dueInTurn: null,
  } as const;
  if (!(await context.engine.db.turnInput.count({ where }))) return false;
  return withLockedTask(context, async (change, task) => {
    const { count } = await change.tx.turnInput.deleteMany({ where });
    await planForgeTurn(change, task);
    return count > 0;
  });
}
