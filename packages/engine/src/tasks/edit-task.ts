import { LazyError } from "@lazy/core/errors";
import { codeSchema } from "@lazy/core/tasks/codes";
import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import { actOn, type Receipt } from "../act";
import type { Engine } from "../engine";
import { refreshIfReachable } from "../projects/refresh-project";
import { readSettings } from "../settings/settings-of";
import { agentAfter, agentChoiceInput } from "./agent-choice";
import { changeTask } from "./change-task";
import { freeCode, goalInput, typeInput } from "./create-task";

export const editTaskInput = taskInput.extend({
  goal: goalInput.optional(),
  prompt: proseInput.optional(),
  code: codeSchema.optional(),
  type: typeInput.optional(),
  ...agentChoiceInput.shape,
});

/** Each change counts from the next turn, whose agent is given a new goal or prompt whole. */
export async function editTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof editTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const { goal, prompt, code, type, agent, model, effort } = input;
  if ([goal, prompt, code, type, agent, model, effort].every((value) => value === undefined))
    throw new LazyError(
      "invalid",
      "Say what to change: the goal, prompt, code, type, agent, model or effort.",
    );
  if (agent) await refreshIfReachable(engine, scope.project);

  return actOn(engine, caller, scope, async (change, task, by) => {
    assertMay("edit", task);
    if (agent && agent !== task.agent && task.status === "working")
      throw new LazyError("busy", `${task.code} is busy with a turn. Change its agent once that has ended.`);
    if (code && code !== task.code) {
      if (task.branch)
        throw new LazyError("wrong_status", `${task.code} has a branch named after it, so its code stays.`);
      await freeCode(change, { ...task, code });
    }
    const chosen =
      agent || model || effort ? agentAfter(await readSettings(change, task), task, input).choice : {};
    await changeTask(change, task, { kind: "edited", by }, { goal, prompt, code, type, ...chosen });
  });
}
