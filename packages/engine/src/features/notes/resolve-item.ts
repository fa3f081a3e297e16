import { LazyError } from "@lazy/core/errors";
import { assertMayResolve, RESOLUTIONS, resolutionNote, STATUS_AFTER } from "@lazy/core/tasks/raised-items";
import { isFinished } from "@lazy/core/tasks/statuses";
import { proseInput, referenceInput } from "@lazy/core/text/inputs";
import type { RaisedItem } from "@lazy/db/client";
import { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { By } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { Task } from "../../kernel/task";
import { TASK_PARTS } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { nearestOpenPlace } from "../../lifecycle/family";
import { addNote } from "../../lifecycle/inputs";
import { addTask } from "../tasks/create-task";

export const resolveItemInput = projectInput.extend({
  item_id: referenceInput,
  resolution: z.enum(RESOLUTIONS, `use one of ${RESOLUTIONS.join(", ")}`),
  message: proseInput.default("").describe("The answer, or the reason for dismissing it."),
  promote_to: z
    .enum(["peer", "subtask"])
    .default("peer")
    .describe("Where a promoted item's backlog task goes."),
});

type Input = z.infer<typeof resolveItemInput>;

/** The answer becomes a note, so it reaches the agent as any note does. */
export async function resolveItem(
  engine: Engine,
  caller: Steerer,
  input: Input,
): Promise<Receipt & { promoted_to: string | null }> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const { item_id: id, resolution, message: text } = input;
  const found = await engine.db.raisedItem.findUnique({
    where: { id, task: { projectId: scope.project.id } },
    select: { task: { include: TASK_PARTS } },
  });
  if (!found)
    throw new LazyError(
      "not_found",
      `Raised item ${id} not found in ${input.project}. Look for its id on the task.`,
    );

  return actOn(engine, caller, { ...scope, ...found }, async (change, task, by) => {
    const item = await change.tx.raisedItem.findUniqueOrThrow({ where: { id } });
    assertMayResolve(
      { ...item, isOnTopLevelTask: task.parentId === null },
      { resolution, text, actor: by.actor },
    );
    const promotedTo =
      resolution === "promote" ? await promote(change, by, { task, item }, input) : undefined;
    await change.tx.raisedItem.update({
      where: { id },
      data: { status: STATUS_AFTER[resolution], resolution: text || null, resolvedBy: by.author, promotedTo },
    });
    if (!isFinished(task.status))
      await addNote(change, task, by, {
        kind: "answer",
        text: resolutionNote(item.title, { resolution, text, promotedTo }),
        raisedItemId: id,
      });
    await changeTask(change, task, { kind: "item_resolved", by });
    return { id, promoted_to: promotedTo ?? null };
  });
}

async function promote(
  change: Change,
  by: By,
  { task, item }: { task: Task; item: RaisedItem },
  input: Input,
): Promise<string> {
  const isSubtask = input.promote_to === "subtask";
  if (isSubtask && by.actor === "agent")
    throw new LazyError("forbidden", "You may create tasks only under your own. Promote it to a peer.");
  const place = isSubtask ? { parentId: task.id } : await nearestOpenPlace(change.tx, task);
  const prompt = [item.explanation, input.message, `This was raised in the task ${task.code}.`]
    .filter(Boolean)
    .join("\n\n");
  const fields = { projectId: task.projectId, goal: item.title, prompt, type: "task", ...place };
  return (await addTask(change, by, fields)).code;
}
