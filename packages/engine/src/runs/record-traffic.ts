import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "@lazy/core/limits";
import { addUsage, type ModelUsage } from "@lazy/core/turns/usage";
import { topics } from "../topics";
import type { Change } from "../transact";
import type { RunRow } from "./lease";

/** A runner reports its attempt's totals, never increments, so a repeat counts nothing twice. */
export async function recordTraffic(
  change: Change,
  run: RunRow,
  seen: { usage: ModelUsage[]; refused_hosts: string[] },
): Promise<void> {
  const where = { id: run.turnId };
  const before = await change.tx.turn.findUniqueOrThrow({
    where,
    select: { usage: true, refusedHosts: true },
  });
  const data = {
    usage: addUsage(run.earlierUsage as ModelUsage[], seen.usage),
    refusedHosts: [...new Set([...before.refusedHosts, ...seen.refused_hosts])].slice(
      0,
      LIMITS.refusedHostsListed,
    ),
  };
  if (isDeepStrictEqual(before, data)) return;
  await change.tx.turn.update({ where, data, select: { id: true } });
  change.signal(topics.task(run.taskId));
}
