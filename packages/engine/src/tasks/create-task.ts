import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { chooseAgent } from "@lazy/core/settings/choose-agent";
import { codeFromGoal, codeSchema, firstFree } from "@lazy/core/tasks/codes";
import { TASK_TYPES, type TaskView } from "@lazy/core/tasks/views";
import { lineInput, proseInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findProject, projectInput } from "../access/scope";
import type { Engine } from "../engine";
import { refreshIfReachable, settingsOf } from "../projects/refresh-project";
import { transact } from "../transact";
import { agentChoiceInput } from "./agent-choice";
import { byPerson, lockProject, recordEvent } from "./change-task";
import { taskView } from "./task-view";

export const createTaskInput = projectInput.extend({
  goal: lineInput(LIMITS.goalChars),
  prompt: proseInput.default(""),
  code: codeSchema.optional(),
  type: z.enum(TASK_TYPES, `use one of ${TASK_TYPES.join(", ")}`).default("task"),
  ...agentChoiceInput.shape,
});

export async function createTask(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof createTaskInput>,
): Promise<TaskView> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const projectId = scope.project.id;
  const choice = { agent: input.agent ?? null, model: input.model ?? null, effort: input.effort ?? null };
  if (choice.agent) chooseAgent(settingsOf(await refreshIfReachable(engine, scope.project)), choice);

  const task = await transact(engine, async (change) => {
    await lockProject(change, projectId);
    const wanted = input.code ?? codeFromGoal(input.goal);
    const alike = await change.tx.task.findMany({
      where: { projectId, code: { startsWith: wanted } },
      select: { code: true },
    });
    const taken = new Set(alike.map((other) => other.code));
    const code = firstFree(wanted, (name) => taken.has(name));
    if (input.code && code !== input.code) {
      throw new LazyError("taken", `${input.project} already has a task ${input.code}. Choose another code.`);
    }
    const { goal, prompt, type } = input;
    const created = await change.tx.task.create({
      data: { projectId, code, goal, prompt, type, ownerId: caller.userId, ...choice },
    });
    await recordEvent(change, created, { kind: "created", by: byPerson(caller) });
    return created;
  });
  return taskView(engine, caller, { ...scope, task });
}
