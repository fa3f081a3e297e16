import type { z } from "zod";
import { actOn } from "../../kernel/access/act";
import type { Person } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { addToHistory } from "../../lifecycle/change-task";
import { dropCheck, wakeAfterCheck } from "../../runs/queue-check";

/** Ends a task's check with no result. A turn that waits for it ends unchecked, and an accept is refused. */
export async function stopCheck(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<{ stopped: boolean }> {
  const scope = await findTask(engine, caller, input, "steer");
  const { stopped } = await actOn(engine, caller, scope, async (change, task, by) => {
    const live = await change.tx.check.findFirst({ where: { taskId: task.id, endedAt: null } });
    if (!live) return { stopped: false };
    await dropCheck(change, task, `${by.author} stopped the check.`);
    await addToHistory(change, task, { kind: "check_stopped", by });
    await wakeAfterCheck(change, live);
    return { stopped: true };
  });
  return { stopped };
}
