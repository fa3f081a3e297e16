import { originRefused, pushUnconfirmed, targetChanged } from "@lazy/core/accept/origin-reasons";
import { FULL_DISK, isLazyError, messageOf, type Reason, tellsOfFullDisk } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import { contains } from "@lazy/git/commits";
import { type OpenOrigin, openOrigin } from "../../branches/origin/origin";
import { refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
import type { Engine } from "../../kernel/engine";
import { withNamedLease } from "../../kernel/named-lease";
import type { JobResult } from "../../kernel/outbox";
import { repoOf } from "../../kernel/places";
import { TASK_PARTS } from "../../kernel/task";
import { type AcceptEnd, endAccept } from "../accept/end-accept";
import { enqueueNextAccept, firstInQueue } from "./accept-queue";
import { explainDelay } from "./explain-delay";
import { landByPull } from "./land-by-pull";
import { landOnParent, tidyAfterLanding } from "./land-on-parent";
import { prepareLanding } from "./landing-commit";
import type { Landing, Round } from "./prepare-commit";
import { refuseUnlessRenamed } from "./target-gone";

// The push is the commit point. Each round first asks the origin what became of the stored commit, so a
// worker may die anywhere. The next worker finds that the commit landed, or pushes it again, or sees that the
// target has moved past it and makes another.

const TARGET_BUSY_MS = 250;
const MAX_PUSHES = 8;

const FAULT = {
  code: "internal",
  message: "Lazy met a fault, and will try again. If it lasts, ask the operator to look at the failed jobs.",
};

/**
 * The end of a check wakes the accept at once.
 * This poll only notices a moved target, or runners that have gone.
 */
const CHECKING_MS = 10_000;

export async function landAccept(engine: Engine, id: string): Promise<JobResult> {
  const found = await engine.db.accept.findUnique({
    where: { id },
    select: {
      state: true,
      begunAt: true,
      target: true,
      task: { select: { id: true, projectId: true, parentId: true, status: true } },
    },
  });
  if (!found) return "done";
  if (found.state === "landing" && !found.begunAt && !(await begin(engine, id))) return "done";
  try {
    if (found.state === "landing")
      return await takeTurn(engine, id, { projectId: found.task.projectId, target: found.target });
    // An earlier try may have died just after the accept landed.
    if (found.task.status === "complete") await tidyAfterLanding(engine, found.task);
    return "done";
  } finally {
    await enqueueNextAccept(engine, id);
  }
}

/**
 * False if the accept has to wait.
 * A second copy of its job, which shares the outbox row, may have begun it meanwhile.
 */
async function begin(engine: Engine, id: string): Promise<boolean> {
  const isFirst = (await firstInQueue(engine, id))?.id === id;
  if (!isFirst) return (await engine.db.accept.count({ where: { id, begunAt: { not: null } } })) > 0;
  await engine.db.accept.updateMany({ where: { id, begunAt: null }, data: { begunAt: engine.now() } });
  return true;
}

async function takeTurn(
  engine: Engine,
  id: string,
  target: { projectId: string; target: string },
): Promise<JobResult> {
  const load = () =>
    engine.db.accept.findUnique({
      where: { id, state: "landing" },
      include: { task: { include: { ...TASK_PARTS, owner: true, project: true } } },
    });

  const result = await withNamedLease(engine, target, async () => {
    for (let accept = await load(); accept; accept = await load()) {
      const round = await tryToLand(engine, accept).catch(explainFault(engine, accept));
      if (typeof round === "object" || round === "done") return round;
      if (round === "checking") return { retryInMs: CHECKING_MS };
      if (round === "later") return { retryInMs: 1000 * Math.min(2 ** accept.pushes, 30) };
    }
    return "done";
  });
  return result === "busy" ? { retryInMs: TARGET_BUSY_MS } : result;
}

/**
 * Shows an unexpected error on the accept.
 * The job is retried anyway, but would block its queue with the cause only in the log.
 */
function explainFault(engine: Engine, accept: Accept): (error: unknown) => Promise<Round> {
  return async (error) => {
    if (tellsOfFullDisk(messageOf(error)))
      return explainDelay(engine, accept, { code: "disk_full", message: FULL_DISK });
    await explainDelay(engine, accept, FAULT);
    throw error;
  };
}

async function tryToLand(engine: Engine, accept: Landing): Promise<Round> {
  const { task, target } = accept;
  const end = (how: AcceptEnd, as: Accept = accept) =>
    endAccept(engine, as, task.projectId, how).then(() => "look again" as const);
  const refuse = (...reasons: Reason[]) => end({ state: "refused", reasons });

  if (task.target !== target) return refuse(targetChanged(target, task.target));
  if (task.parentId) return landOnParent(engine, accept, task.parentId);
  // If the accept has already pushed a commit itself, that may have landed, even if a pull request was opened
  // since.
  if (task.pullState === "open" && !accept.commit) return landByPull(engine, accept);

  let origin: OpenOrigin;
  let tip: string | null;
  let isUnsynced: boolean;
  try {
    // Refresh first, so that the gates are those of the target as it is now.
    ({ origin, project: task.project } = await refreshProject(engine, task.project));
    tip = await origin.fetch(target);
    isUnsynced = (await unsyncedCopy(repoOf(engine, task.projectId), origin, task)) !== null;
  } catch (error) {
    if (!isLazyError(error)) throw error;
    if (!accept.commit) return refuse({ code: error.code, message: error.message });
    // The commit may have landed, so the accept cannot be refused until the origin answers.
    return explainDelay(engine, accept, pushUnconfirmed(error.message));
  }
  if (!tip) return refuseUnlessRenamed(engine, accept);
  if (accept.commit && (await contains(repoOf(engine, task.projectId), tip, accept.commit)))
    return end({ state: "landed" });
  if (accept.pushes >= MAX_PUSHES)
    return refuse(originRefused(target, `None of ${MAX_PUSHES} pushes went through.`));

  let commit = accept.onto === tip ? accept.commit : null;
  if (!commit) {
    const prepared = await prepareLanding(engine, accept, tip, isUnsynced);
    if (prepared.kind === "checking") return "checking";
    if (prepared.kind === "refused") return refuse(...prepared.reasons);
    commit = prepared.commit;
  }
  const [stored] = await engine.db.accept.updateManyAndReturn({
    where: { id: accept.id, state: "landing", pushes: accept.pushes },
    data: { commit, onto: tip, pushes: { increment: 1 } },
  });
  if (!stored) return "look again";

  const push = await origin.push({ branch: target, onto: tip, commit });
  if (push.kind === "failed") return explainDelay(engine, accept, pushUnconfirmed(push.words));
  if (push.kind === "pushed") return end({ state: "landed" }, stored);
  if (await isStillAt(engine, accept, tip))
    return end({ state: "refused", reasons: [originRefused(target, push.words)] }, stored);
  return "look again";
}

/** Whether the target is still at `tip`. If so, a refused push was not just a race with another push. */
async function isStillAt(engine: Engine, accept: Landing, tip: string): Promise<boolean> {
  try {
    return (await (await openOrigin(engine, accept.task.project)).fetch(accept.target)) === tip;
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return accept.commit === null;
  }
}
