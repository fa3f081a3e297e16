import { checkNotRun } from "@lazy/core/accept/check-reasons";
import type { z } from "zod";
import { actOn } from "../../kernel/access/act";
import type { Person } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { addToHistory } from "../../lifecycle/change-task";
import { dropCheck, wakeAfterCheck } from "../../runs/queue-check";
import { closeAccept } from "../accept/end-accept";

/**
 * Ends a task's check with no result. A turn that waits for it ends unchecked, and its accept is refused. The rest
 * of its stack is checked without it.
 */
export async function stopCheck(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<{ stopped: boolean }> {
  const scope = await findTask(engine, caller, input, "steer");
  const { stopped } = await actOn(engine, caller, scope, async (change, task, by) => {
    const { tx } = change;
    const why = `${by.author} stopped the check.`;
    const accept = await tx.accept.findFirst({
      where: { taskId: task.id, state: "landing", check: { endedAt: null } },
    });
    const live = await tx.check.findFirst({ where: { taskId: task.id, endedAt: null } });
    if (!accept && !live) return { stopped: false };
    await addToHistory(change, task, { kind: "check_stopped", by });
    if (accept && !accept.hasFailed) {
      await closeAccept(change, task, accept, { state: "refused", reasons: [checkNotRun(why)] });
    } else if (live) {
      await dropCheck(change, task, why);
      await wakeAfterCheck(change, live);
    }
    return { stopped: true };
  });
  return { stopped };
}
