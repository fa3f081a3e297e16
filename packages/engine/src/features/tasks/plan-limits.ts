import { LazyError } from "@lazy/core/errors";
import { assertNotPersons, PLAN_STARTS_NOTHING } from "@lazy/core/turns/planning";
import type { Steerer, TurnCaller } from "../../kernel/access/caller";
import type { Change } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { planEdits } from "../../lifecycle/planning";

// What a plan turn may not do with the tools that it has. Any other caller passes.

function isPlanner(caller: Steerer): caller is TurnCaller {
  return caller.kind === "turn" && caller.turn.kind === "plan";
}

export function assertMayStartChild(caller: Steerer): void {
  if (isPlanner(caller)) throw new LazyError("forbidden", PLAN_STARTS_NOTHING);
}

/** Before a child is reworded or closed. */
export async function assertMayReplan({ tx }: Change, caller: Steerer, child: Task): Promise<void> {
  if (!isPlanner(caller)) return;
  if (child.branch)
    throw new LazyError(
      "forbidden",
      `${child.code} has been started, so a plan turn may not reword or close it. Say in your plan what should become of it.`,
    );
  assertNotPersons(child.code, await planEdits(tx, caller.task.id));
}
