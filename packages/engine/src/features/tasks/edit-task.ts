import { attachmentsInput } from "@lazy/core/attachments/refusals";
import { isCluster } from "@lazy/core/clusters/children";
import { LazyError } from "@lazy/core/errors";
import { changesReview, chooseReview, reviewChoiceInput } from "@lazy/core/review/choices";
import { codeSchema } from "@lazy/core/tasks/codes";
import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { chooseRunner } from "../../connections/choose-runner";
import { actOn, type Receipt } from "../../kernel/access/act";
import { auditReview } from "../../kernel/access/audit";
import type { Steerer } from "../../kernel/access/caller";
import { assertReach, findOwnOrOther, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { readSettings } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { agentAfter, agentChoiceInput } from "../../lifecycle/agent-choice";
import { addAttachments, findAttachable, removeAttachments } from "../../lifecycle/attachments";
import { changeTask } from "../../lifecycle/change-task";
import { chooserOf, lineOf } from "../../lifecycle/review-settings";
import { freeCode, goalInput, typeInput } from "./create-task";
import { assertMayReplan } from "./plan-limits";

export const editTaskInput = taskInput.extend({
  goal: goalInput.optional(),
  prompt: proseInput.optional(),
  code: codeSchema.optional(),
  type: typeInput.optional(),
  attachments: attachmentsInput,
  ...agentChoiceInput.shape,
  ...reviewChoiceInput.shape,
});

export const editSeenTaskInput = editTaskInput.extend({
  /** By name. */
  remove_attachments: attachmentsInput,
  /** The texts that the edit began from. The edit is refused if a field that it changes has changed since. */
  expected: z.object({ goal: z.string().optional(), prompt: z.string().optional() }).optional(),
});

type Input = z.infer<typeof editSeenTaskInput>;

function assertNotStale(task: Task, input: Input): void {
  const conflicts = (["goal", "prompt"] as const).flatMap((field) => {
    const [current, expected, yours] = [task[field], input.expected?.[field], input[field]];
    const isStale = expected !== undefined && yours !== undefined && ![expected, yours].includes(current);
    return isStale ? [{ field, current, yours }] : [];
  });
  if (!conflicts.length) return;
  const fields = conflicts.map(({ field }) => field).join(" and the ");
  throw new LazyError(
    "edit_conflict",
    `Someone else has changed the ${fields} of ${task.code} since you began, so nothing was saved. Compare their text with yours, then save again.`,
    { conflicts },
  );
}

/** Each change applies from the next turn, whose agent is given a new goal or prompt in full. */
export async function editTask(engine: Engine, caller: Steerer, input: Input): Promise<Receipt> {
  const scope = await findOwnOrOther(engine, caller, input);
  const { goal, prompt, code, type, agent, model, effort, runner } = input;
  const fields = [goal, prompt, code, type, agent, model, effort, runner, input.attachments];
  const changesFields = fields.some((value) => value !== undefined);
  const onlyReview = !changesFields && !input.remove_attachments;
  if (onlyReview && !changesReview(input))
    throw new LazyError(
      "invalid",
      "Say what to change: the goal, prompt, code, type, agent, model, effort, runner, review or attachments.",
    );
  // On its own task, a driver may change only the review settings that its children inherit.
  if (!onlyReview || !isCluster(scope.task)) assertReach(caller, scope.task);
  if (agent) await refreshIfReachable(engine, scope.project);

  return actOn(engine, caller, scope, async (change, task, by) => {
    // A file that was attached by mistake must be erasable from a finished task too.
    if (changesFields || changesReview(input)) assertMay("edit", task);
    assertNotStale(task, input);
    if (goal !== undefined || prompt !== undefined || input.remove_attachments)
      await assertMayReplan(change, caller, task);
    if (agent && agent !== task.agent && task.status === "working")
      throw new LazyError("busy", `${task.code} is busy with a turn. Change its agent once that has ended.`);
    if (code && code !== task.code) {
      if (task.branch)
        throw new LazyError("wrong_status", `${task.code} has a branch named after it, so its code stays.`);
      await freeCode(change, { ...task, code });
    }
    const settings = await readSettings(change, task);
    const chosen = {
      ...((agent || model || effort) && agentAfter(settings, task, input).choice),
      ...(await chooseRunner(change, { teamId: scope.team.id, userId: by.userId }, runner)),
    };
    const review = chooseReview(
      await lineOf(change.tx, task),
      settings.review,
      scope.isOwn ? "driver" : chooserOf(by),
      input,
    );
    await removeAttachments(change, task, input.remove_attachments);
    await addAttachments(
      change,
      task,
      by,
      await findAttachable(change.tx, caller, task.projectId, input.attachments),
    );
    await auditReview(change, task, by, input);
    await changeTask(change, task, { kind: "edited", by }, { goal, prompt, code, type, review, ...chosen });
  });
}
