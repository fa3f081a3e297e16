import { isLazyError, LazyError } from "@lazy/core/errors";
import { changeChoice } from "@lazy/core/settings/choose-agent";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { proseInput } from "@lazy/core/text/inputs";
import type { Task } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findTask, type TaskScope, taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { refreshIfReachable } from "../projects/refresh-project";
import { topics } from "../topics";
import { transact } from "../transact";
import { beginTurn } from "../turns/begin-turn";
import { agentChoiceInput, choiceOf, runnableAgent } from "./agent-choice";
import { byPerson, lockTask } from "./change-task";
import { keepDraft } from "./drafts";
import { taskView } from "./task-view";

export const unblockTaskInput = taskInput.extend({
  feedback: proseInput.min(1, "write what the agent should do next"),
  /** The draft that this feedback was, edited or not. */
  draft_id: z.uuid().optional(),
  ...agentChoiceInput.shape,
});

type Input = z.infer<typeof unblockTaskInput>;

/** Queues the next turn with this feedback. Whatever goes wrong, the words stay as the sender's draft. */
export async function unblockTask(engine: Engine, caller: Person, input: Input): Promise<TaskView> {
  const scope = await findTask(engine, caller, input, "steer");
  const draft = { taskId: scope.task.id, authorId: caller.userId, text: input.feedback };
  const draftId = await keepDraft(engine, draft, input.draft_id);
  const task = await send(engine, caller, scope, input, draftId).catch(async (error: unknown) => {
    if (!isLazyError(error)) throw error;
    // Again, because a request that won the race may have taken this very draft.
    const draft_id = await keepDraft(engine, draft, draftId);
    engine.signals.publish([topics.task(draft.taskId)]);
    throw new LazyError(error.code, `${error.message} Your feedback is kept as a draft.`, { draft_id });
  });
  return taskView(engine, caller, { ...scope, task });
}

async function send(
  engine: Engine,
  caller: Person,
  scope: TaskScope,
  input: Input,
  draftId: string,
): Promise<Task> {
  assertMay("unblock", scope.task);
  const choice = changeChoice(choiceOf(scope.task), input);
  const profile = await runnableAgent(engine, await refreshIfReachable(engine, scope.project), choice);
  return transact(engine, async (change) => {
    const locked = await lockTask(change, scope.task.id);
    assertMay("unblock", locked);
    const by = byPerson(caller);
    const { task, turnId } = await beginTurn(change, locked, {
      teamId: scope.team.id,
      profile,
      by,
      set: choice,
    });
    await change.tx.feedback.deleteMany({ where: { id: draftId, turnId: null } });
    await change.tx.feedback.create({
      data: { taskId: task.id, authorId: caller.userId, text: input.feedback, turnId },
    });
    return task;
  });
}
