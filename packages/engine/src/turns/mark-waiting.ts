import { LIMITS } from "@lazy/core/limits";
import type { TurnCaller } from "../access/caller";
import type { Engine } from "../engine";
import { leased } from "../runs/lease";
import { topics } from "../topics";

/** Shows that an agent waits on other runs. It lapses by itself if the agent gives the call up. */
export async function markWaiting(
  engine: Engine,
  { lease, task }: TurnCaller,
  isWaiting: boolean,
): Promise<void> {
  const waitingUntil = isWaiting ? new Date(engine.now().getTime() + 1.5 * LIMITS.longestWaitMs) : null;
  await engine.db.run.updateMany({ where: leased(lease), data: { waitingUntil } });
  engine.signals.publish([topics.task(task.id), topics.project(task.projectId)]);
}
