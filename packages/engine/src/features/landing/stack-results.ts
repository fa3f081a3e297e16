import type { Stacked } from "@lazy/core/accept/stack";
import { isReusable } from "@lazy/core/evidence/checks";
import type { Check } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import type { Member } from "./build-stack";
import type { Landing } from "./landing";

// A stack is built afresh in each round, and finds its earlier checks by their trees. So a worker may die
// anywhere, and a stack that has lost a member finds no result.

/** What all of a round's checks share. */
export type Baseline = { onto: string; settings: string };

/** Gives the check that has passed or failed a stack with this member on top, if one has. */
export async function stackResults(
  engine: Engine,
  accepts: Landing[],
  baseline: Baseline,
): Promise<(top: Member) => Check | null> {
  const stacks = await engine.db.check.findMany({
    where: { taskId: { in: accepts.map(({ taskId }) => taskId) }, cause: "stack", result: { not: null } },
    orderBy: { serial: "desc" },
  });
  return ({ accept, tree, latest }) => {
    const [check] = [...(latest?.result ? [latest] : []), ...stacks]
      .filter(
        (one) => one.taskId === accept.taskId && one.tree === tree && one.settings === baseline.settings,
      )
      .sort((one, other) => Number(other.serial - one.serial));
    if (!check) return null;
    if (check.result === "passed")
      return isReusable(check, { ...baseline, tree }, engine.now()) ? check : null;
    // A failure outlives the landing of the accepts below it, but never its own accept.
    const top = check.cause === "stack" ? (check.stack as Stacked[]).at(-1)?.accept : check.acceptId;
    return top === accept.id ? check : null;
  };
}

/** The target's own result, if a check has seen its files since this accept was asked for. */
export function targetResult(
  { db }: Engine,
  { id, createdAt, task }: Landing,
  { tree, settings }: { tree: string; settings: string },
): Promise<Check | null> {
  return db.check.findFirst({
    where: {
      tree,
      settings,
      result: { not: null },
      task: { projectId: task.projectId },
      OR: [{ acceptId: id }, { endedAt: { gt: createdAt } }],
    },
    orderBy: { serial: "desc" },
  });
}
