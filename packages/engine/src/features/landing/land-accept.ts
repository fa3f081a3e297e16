import { targetChanged } from "@lazy/core/accept/origin-reasons";
import { FULL_DISK, messageOf, tellsOfFullDisk } from "@lazy/core/errors";
import type { Accept } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import { withNamedLease } from "../../kernel/named-lease";
import type { JobResult } from "../../kernel/outbox";
import { enqueueNextAccept, firstInQueue } from "./accept-queue";
import { blameFailure } from "./blame-failure";
import { explainDelay } from "./explain-delay";
import { landByPull } from "./land-by-pull";
import { landOnOrigin } from "./land-on-origin";
import { landOnParent, tidyAfterLanding } from "./land-on-parent";
import { type Landing, type Round, refuse, WITH_TASK } from "./landing";

const TARGET_BUSY_MS = 250;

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
      top: true,
      task: { select: { id: true, projectId: true, parentId: true, status: true } },
    },
  });
  if (!found) return "done";
  if (found.state === "landing" && !found.begunAt && !(await begin(engine, id))) return "done";
  try {
    if (found.state === "landing")
      return await takeTurn(engine, id, { projectId: found.task.projectId, target: found.target });
    // An earlier try may have died just after the accept landed.
    const { begunAt, top, task } = found;
    if (begunAt && task.parentId && task.status === "complete") {
      const stack = { parentId: task.parentId, accepts: { some: { state: "landed", top } } } as const;
      await tidyAfterLanding(engine, top ? await engine.db.task.findMany({ where: stack }) : [task]);
    }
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
  const load = () => engine.db.accept.findUnique({ where: { id, state: "landing" }, include: WITH_TASK });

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
      return explainDelay(engine, [accept], { code: "disk_full", message: FULL_DISK });
    await explainDelay(engine, [accept], FAULT);
    throw error;
  };
}

function tryToLand(engine: Engine, accept: Landing): Promise<Round> {
  const { task, target } = accept;
  if (task.target !== target) return refuse(engine, accept, [accept], targetChanged(target, task.target));
  if (accept.hasFailed) return blameFailure(engine, accept);
  if (task.parentId) return landOnParent(engine, accept, task.parentId);
  // If the accept has already pushed a commit itself, that may have landed, even if a pull request was opened
  // since.
  return task.pullState === "open" && !accept.commit
    ? landByPull(engine, accept)
    : landOnOrigin(engine, accept);
}
