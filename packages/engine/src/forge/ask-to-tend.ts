import type { Change } from "../transact";

export const LIVE_PULL = { state: { in: ["opening" as const, "open" as const] } };

/** Owes a look at a task's pull request. Looks that one has already answered cost no request. */
export async function askToTend(change: Change, taskId: string): Promise<void> {
  const pulls = await change.tx.pullRequest.updateManyAndReturn({
    where: { taskId, ...LIVE_PULL },
    data: { asked: { increment: 1 } },
    select: { id: true },
  });
  for (const { id } of pulls) await change.owe("pull.tend", id);
}
