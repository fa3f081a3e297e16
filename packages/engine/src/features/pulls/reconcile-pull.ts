import { isLazyError, LazyError } from "@lazy/core/errors";
import { gateStateOn } from "@lazy/core/forge/gate-digest";
import { pullRef } from "@lazy/core/forge/words";
import { isFinished } from "@lazy/core/tasks/statuses";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { pauseAfter, unlessRefused, withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import { withNamedLease } from "../../kernel/named-lease";
import type { JobResult } from "../../kernel/outbox";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { wakeQueuedAccept } from "../accept/withdraw-accept";
import { answerComments } from "./answer-comments";
import { endPull, finishPull, releasePull } from "./end-pull";
import { enqueueReconcile, LIVE_PULL } from "./enqueue-reconcile";
import { importChecks } from "./import-checks";
import { importComments } from "./import-comments";
import { openPull } from "./open-pull";
import { explainDeliveries, pendingDeliveries } from "./pending-deliveries";
import { publishStatus } from "./publish-status";
import { loadPullContext, type PullContext, pullLease, updatePull, withLockedTask } from "./pull-context";
import { syncForgeBranch } from "./sync-forge-branch";

// Nothing here depends on which event came, or how often. Each reconcile reads the forge and the task as they
// are, and does what is missing on either side. So one that is cut off is finished by the next.

const BUSY_MS = 250;
/**
 * This many requests during one reconcile are a burst.
 * The next reconcile then waits, to spare the forge's rate limit.
 */
const BURST = { asks: 3, pauseMs: 1000 };
const LONGEST_BACKOFF_S = 300;

export async function reconcilePull(engine: Engine, pullId: string): Promise<JobResult> {
  const unanswered = () =>
    engine.db.pullRequest.findFirst({
      where: { id: pullId, ...LIVE_PULL, asked: { gt: engine.db.pullRequest.fields.answered } },
      select: { asked: true, answered: true, retryAt: true, task: { select: { projectId: true } } },
    });
  const pending = await unanswered();
  if (!pending) return "done";
  const result = await withNamedLease(engine, pullLease(pending.task.projectId, pullId), async () => {
    const still = await unanswered();
    if (!still) return "done";
    // Not "done": this may be a second copy of the job that failed, and the two share one row in the outbox.
    const waitMs = Number(still.retryAt) - engine.now().getTime();
    return waitMs > 0 ? { retryInMs: waitMs + BUSY_MS } : reconcileOnce(engine, pullId);
  });
  if (result === "busy") return { retryInMs: BUSY_MS };
  const again = result === "done" && (await unanswered());
  if (!again) return result;
  return { retryInMs: again.asked - again.answered >= BURST.asks ? BURST.pauseMs : 0 };
}

async function reconcileOnce(engine: Engine, pullId: string): Promise<JobResult> {
  const loaded = await loadPullContext(engine, pullId);
  if (!loaded) return "done";
  const { task, row, link } = loaded;
  const deliveries = await pendingDeliveries(engine, task);
  const where = { id: pullId };
  try {
    await withForge(engine, link, (forge) => reconcileSteps({ ...loaded, forge }));
    const data = { answered: row.asked, failures: 0, retryAt: null, readAt: engine.now() };
    await engine.db.pullRequest.update({ where, data, select: { id: true } });
    await explainDeliveries(engine, loaded, deliveries);
    return "done";
  } catch (thrown) {
    const error = isLazyError(thrown) ? thrown : unexpected(engine, pullId, thrown);
    const retryInMs = pauseAfter(engine, error, 1000 * Math.min(2 ** row.failures, LONGEST_BACKOFF_S));
    const retryAt = new Date(engine.now().getTime() + retryInMs);
    const data = { problem: retryMessage(error), failures: { increment: 1 }, retryAt };
    await engine.db.pullRequest.updateMany({ where: { ...where, ...LIVE_PULL }, data });
    // A queue's clock may run a little ahead.
    return { retryInMs: retryInMs + BUSY_MS };
  } finally {
    engine.signals.publish([topics.task(task.id)]);
  }
}

/**
 * Turns a bug into a pull request's problem.
 * Left to the job's own retry, it would show nowhere, and each poll would add another endless job.
 */
function unexpected(engine: Engine, pullId: string, err: unknown): LazyError {
  engine.log.error({ err, pullId }, "A look at a pull request failed and will be tried again");
  return new LazyError("forge_unreachable", "Lazy met an error of its own, which is in the server's log.");
}

export function retryMessage({ message }: LazyError): string {
  return `${message} Nothing is lost, and Lazy keeps trying.`;
}

async function reconcileSteps(context: PullContext): Promise<void> {
  const { forge } = context;
  // The task's accept is using the forge, and enqueues another reconcile when it ends.
  if (context.task.status === "merging")
    return transact(context.engine, (change) => wakeQueuedAccept(change, context.task.id));
  const number = context.row.number ?? (await openPull(context));
  if (number === null) return;

  let pull = await forge.readPull(number);
  // A repository that was recreated under the same name has other pull requests with these numbers.
  const branch = branchOf(context.task).originName;
  if (pull.branch !== branch) {
    const problem = `${pullRef(forge, number)} is no longer from ${branch}. Submit the task again.`;
    return withLockedTask(context, (change, task) => endPull(change, task, "refused", problem));
  }
  if (pull.state !== "open") return finishPull({ ...context, pull });
  if (isFinished(context.task.status)) {
    await publishStatus({ ...context, pull }, await forge.listComments(number));
    if (isAdopted(context.task)) return releasePull({ ...context, pull });
    await forge.editPull(number, { close: true });
    // Not before the close: this lets CI pass, and an auto-merge may be waiting for that.
    await forge.retireGate?.(number).catch(unlessRefused);
    context.did.push(`Closed the ${forge.pull}.`);
    return withLockedTask(context, (change, task) => endPull(change, task, "closed"));
  }

  const { pushed, problem } = await syncForgeBranch(context, pull);
  if (pushed) pull = await forge.readPull(number);
  const { url, head, unmet = [] } = pull;
  // Lazy's own status may be all that blocks it. An accept passes that first, and then asks the forge again.
  const mayBeGate = pull.mergeability === "blocked" && !unmet.length && !hasPassedGate(context, head);
  const mergeability = mayBeGate ? "unknown" : pull.mergeability;
  const ofNewHead = head !== context.row.head && { checks: [], firstFailureAt: null, failuresTold: [] };
  await updatePull(context, {
    url,
    head,
    mergeability,
    unmet,
    ...ofNewHead,
    ...(pull.lacksGate && { gate: null }),
  });

  const open = Object.assign(context, { pull });
  const comments = await forge.listComments(number);
  // A permission that one step lacks must not block the other steps.
  const problems = [problem];
  for (const step of [importComments, importChecks, answerComments, publishStatus])
    await step(open, comments).catch((error: unknown) => {
      if (!isLazyError(error, "forge_refused")) throw error;
      problems.push(retryMessage(error));
    });
  await updatePull(open, { problem: problems.find(Boolean) ?? null });
  if (mayBeGate && hasPassedGate(open, head))
    await transact(open.engine, (change) => enqueueReconcile(change, open.task.id));
}

function hasPassedGate({ row }: PullContext, head: string): boolean {
  return gateStateOn(head, row.gate) === "passed";
}
