import { type RefusedTask, subtasksFirst } from "@lazy/core/accept/queue";
import { isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { referenceInput, shaInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { act, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { assertReach, findProject, findTasks, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { lockTask } from "../../kernel/locks";
import { readTask, type Task } from "../../kernel/task";
import { ancestorsOf } from "../../lifecycle/family";
import { acceptTaskInput, prepareAccept } from "./accept-task";
import { verdictsById } from "./verdicts";

const MOST = `the limit is ${LIMITS.tasksAccepted} tasks`;

export const acceptTasksInput = projectInput.extend({
  tasks: z.array(referenceInput).min(1, "name at least one task").max(LIMITS.tasksAccepted, MOST),
  /** By a task's name in `tasks`, the head that was reviewed. */
  heads: z.record(referenceInput, shaInput).optional(),
  ...acceptTaskInput.pick({ reason: true, override: true, verdicts: true }).shape,
});

/** `refused` are those that could not join the queue. */
export type AcceptsReceipt = Receipt & { accept_ids: string[]; refused: RefusedTask[] };

/** Queues the accepts in one transaction, so that they make one stack. A task that cannot join stops no other. */
export async function acceptTasks(
  engine: Engine,
  caller: Steerer,
  { heads = {}, reason, override, verdicts, ...input }: z.infer<typeof acceptTasksInput>,
): Promise<AcceptsReceipt> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const found = await findTasks(engine, caller, input, "steer");
  const reviewed = new Map(Object.entries(heads));
  const stray = [...reviewed.keys()].find((name) => !input.tasks.includes(name));
  if (stray)
    throw new LazyError("invalid", `heads: ${stray} is not in tasks. Name each task the same way in both.`);
  const judged = verdictsById(found, verdicts);
  const below = await subtasksAmong(engine, found);
  const requests = new Map<string, Awaited<ReturnType<typeof prepareAccept>>>();
  for (const [at, { id }] of found.entries()) {
    if (requests.has(id)) continue;
    const asked = { head: reviewed.get(input.tasks[at] ?? ""), reason, override, verdict: judged.get(id) };
    requests.set(
      id,
      await prepareAccept(engine, caller, { ...scope, task: await readTask(engine.db, id) }, asked),
    );
  }
  return act(engine, caller, scope, async (change, by) => {
    const receipt: AcceptsReceipt = { task_id: found[0]?.id ?? "", accept_ids: [], refused: [] };
    for (const [id, request] of requests) {
      const task = await lockTask(change, id);
      assertReach(caller, task);
      const subtasks = below.get(id);
      if (subtasks) {
        receipt.refused.push({ code: task.code, reasons: [subtasksFirst(subtasks)] });
        continue;
      }
      try {
        receipt.accept_ids.push((await request(change, task, by)).id);
      } catch (error) {
        if (!isLazyError(error)) throw error;
        const reasons = error.details.reasons ?? [{ code: error.code, message: error.message }];
        receipt.refused.push({ code: task.code, reasons });
      }
    }
    return receipt;
  });
}

/** By a task's id, the codes of those of `tasks` that lie below it. */
async function subtasksAmong(
  { db }: Engine,
  tasks: Pick<Task, "code" | "parentId">[],
): Promise<Map<string, string[]>> {
  const below = new Map<string, string[]>();
  for (const parentId of new Set(tasks.map((task) => task.parentId))) {
    const codes = tasks.filter((task) => task.parentId === parentId).map(({ code }) => code);
    for (const { id } of await ancestorsOf(db, { parentId }))
      below.set(id, [...(below.get(id) ?? []), ...codes]);
  }
  return below;
}
