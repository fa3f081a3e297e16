import { attachmentsInput } from "@lazy/core/attachments/refusals";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { chooseReview, type ReviewChange, reviewChoiceInput } from "@lazy/core/review/choices";
import { chooseAgent } from "@lazy/core/settings/choose-agent";
import { codeFromGoal, codeSchema, freeName } from "@lazy/core/tasks/codes";
import { tagInput, withTags } from "@lazy/core/tasks/tags";
import { assertNesting, assertOpenParent } from "@lazy/core/tasks/tree";
import { TASK_TYPES } from "@lazy/core/tasks/views";
import { lineInput, proseInput } from "@lazy/core/text/inputs";
import type { Prisma } from "@lazy/db/client";
import { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { chooseRunner } from "../../connections/choose-runner";
import { act, type Receipt } from "../../kernel/access/act";
import { auditReview } from "../../kernel/access/audit";
import type { By } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockTaskRow } from "../../kernel/locks";
import { readSettings, settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { agentChoiceInput } from "../../lifecycle/agent-choice";
import { chargeTask, renewAllowance } from "../../lifecycle/allowance";
import { addArrival } from "../../lifecycle/arrivals";
import { addAttachments, findAttachable } from "../../lifecycle/attachments";
import { addToHistory } from "../../lifecycle/change-task";
import { ancestorsOf, parentFacts } from "../../lifecycle/family";
import { chooserOf, toLine } from "../../lifecycle/review-settings";
import { findPlace, parentInput } from "./find-place";

export const goalInput = lineInput(LIMITS.goalChars).describe("One line.");
export const typeInput = z.enum(TASK_TYPES, `use one of ${TASK_TYPES.join(", ")}`);
export const planField = z
  .boolean()
  .optional()
  .describe("Begin with a read-only turn whose report is a plan, for the person to approve.");

export const createTaskInput = projectInput.extend({
  goal: goalInput,
  prompt: proseInput.default("").describe("All that its agent needs: it sees nothing of your conversation."),
  code: codeSchema.optional().describe("A short name, else made from the goal."),
  type: typeInput.default("task"),
  parent: parentInput.optional(),
  tags: z.array(tagInput).max(LIMITS.tagsPerTask).default([]),
  plan: planField,
  attachments: attachmentsInput.describe("Names of your task's attachments, or ids from lazy_upload."),
  ...agentChoiceInput.shape,
  ...reviewChoiceInput.shape,
});

export async function createTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof createTaskInput>,
): Promise<Receipt> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const { goal, prompt, code, type } = input;
  const choice = { agent: input.agent ?? null, model: input.model ?? null, effort: input.effort ?? null };
  if (choice.agent)
    chooseAgent(settingsOf(engine, await refreshIfReachable(engine, scope.project)), choice, type);
  const place = await findPlace(engine, caller, scope, input.parent);
  const fields = { projectId: scope.project.id, goal, prompt, code, type, tags: withTags([], input.tags) };
  return act(engine, caller, scope, async (change, by) => {
    const runner = await chooseRunner(change, { teamId: scope.team.id, userId: by.userId }, input.runner);
    const files = await findAttachable(change.tx, caller, scope.project.id, input.attachments);
    const task = await addTask(
      change,
      by,
      { ...fields, ...place, ...choice, ...runner, isPlanning: input.plan },
      input,
    );
    await addAttachments(change, task, by, files);
    return { task_id: task.id };
  });
}

type NewTask = Omit<Prisma.TaskUncheckedCreateInput, "code" | "ownerId"> & {
  code?: string | undefined;
  parentId: string | null;
};

/** Needs the project's lock. */
export async function addTask(
  change: Change,
  by: By,
  fields: NewTask,
  wanted: ReviewChange = {},
): Promise<Task> {
  const ancestors = await checkedAncestors(change, fields);
  const [parent] = ancestors;
  const ownerId = by.userId ?? parent?.ownerId;
  if (!ownerId) throw new Error("A task needs a person or a parent.");
  const code = await freeCode(change, fields);
  const settings = await readSettings(change, fields);
  const review = chooseReview(
    toLine([{ ...fields, code, review: {} }, ...ancestors]),
    settings.review,
    chooserOf(by),
    wanted,
  );
  const row = await change.tx.task.create({
    data: { ...fields, code, ownerId, review, updatedAt: change.now },
  });
  const task = { ...row, branch: null, budget: null };
  if (parent && by.actor !== "human") await chargeTask(change, task, settings);
  await auditReview(change, task, by, wanted);
  await addArrival(change, task, by, "created");
  await addToHistory(change, task, { kind: "created", by });
  if (parent && by.actor === "human") await renewAllowance(change, task);
  return task;
}

/** The ancestors of a new task, the parent first. Refuses a parent that can take no subtask. */
export async function checkedAncestors(change: Change, place: Pick<NewTask, "parentId">): Promise<Task[]> {
  // The end of a turn can close its task, and does not take the project's lock.
  if (place.parentId) await lockTaskRow(change, place.parentId);
  const ancestors = await ancestorsOf(change.tx, place);
  const [parent] = ancestors;
  if (parent) {
    assertOpenParent(parentFacts(parent));
    assertNesting(parent.code, ancestors.length);
  }
  return ancestors;
}

/** A code that the caller chose is never changed into another. */
export async function freeCode(
  { tx }: Change,
  { projectId, goal, code }: Pick<NewTask, "projectId" | "goal" | "code">,
): Promise<string> {
  const isTaken = async (name: string) => (await tx.task.count({ where: { projectId, code: name } })) > 0;
  if (!code) return freeName(codeFromGoal(goal), isTaken);
  if (await isTaken(code))
    throw new LazyError("taken", `This project already has a task ${code}. Choose another code.`);
  return code;
}
