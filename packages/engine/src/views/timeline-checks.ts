import type { Stacked } from "@lazy/core/accept/stack";
import type { CheckResult } from "@lazy/core/evidence/checks";
import type { CheckCause } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";

const MOST_CHECKS = 2000;

/** A check of a cluster, of one of its children, or of a stack of them. */
export type TimelineCheck = {
  id: string;
  /** `target` is the cluster's branch alone, and `bisect` a failed child on an earlier tip of it. */
  cause: CheckCause;
  /** The codes of the tasks whose work it ran on, from the bottom of a stack up. */
  tasks: string[];
  /** Null while it runs, and if it was cut short. */
  result: CheckResult | null;
  queued_at: string;
  started_at: string | null;
  ended_at: string | null;
};

/** The latest ones, oldest first. */
export async function timelineChecks(
  { db }: Engine,
  cluster: { id: string; code: string },
): Promise<TimelineCheck[]> {
  const checks = await db.check.findMany({
    where: {
      OR: [{ task: { parentId: cluster.id } }, { taskId: cluster.id, cause: { in: ["final", "asked"] } }],
    },
    select: {
      id: true,
      cause: true,
      stack: true,
      result: true,
      startedAt: true,
      endedAt: true,
      task: { select: { code: true } },
      run: { select: { createdAt: true } },
    },
    orderBy: { serial: "asc" },
    take: -MOST_CHECKS,
  });
  return checks.map(({ id, cause, stack, result, startedAt, endedAt, task, run }) => {
    // A stack's failure that has become one task's own still ran as a stack.
    const stacked = (stack as Stacked[]).map(({ code }) => code);
    return {
      id,
      cause: stacked.length ? "stack" : cause,
      tasks: stacked.length ? stacked : [cause === "target" ? cluster.code : task.code],
      result,
      queued_at: run.createdAt.toISOString(),
      started_at: startedAt?.toISOString() ?? null,
      ended_at: endedAt?.toISOString() ?? null,
    };
  });
}
