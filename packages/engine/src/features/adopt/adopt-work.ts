import { LazyError } from "@lazy/core/errors";
import type { MissingPermission } from "@lazy/core/forge/permissions";
import { pullRef } from "@lazy/core/forge/words";
import { LIMITS } from "@lazy/core/limits";
import { chooseAgent } from "@lazy/core/settings/choose-agent";
import { codeSchema } from "@lazy/core/tasks/codes";
import { isBusy, isFinished } from "@lazy/core/tasks/statuses";
import { lineInput, proseInput } from "@lazy/core/text/inputs";
import { contains } from "@lazy/git/commits";
import { z } from "zod";
import { LET_GO } from "../../branches/adoption";
import { branchOf, updateBranch } from "../../branches/branch-of";
import { claimBranch } from "../../branches/neighbours";
import { publishBranch } from "../../branches/task-refs";
import { chooseRunner } from "../../connections/choose-runner";
import { act, type Receipt } from "../../kernel/access/act";
import type { By } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findProject, projectInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockTask } from "../../kernel/locks";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { TASK_PARTS, type Task } from "../../kernel/task";
import { agentChoiceInput, assertRunnable } from "../../lifecycle/agent-choice";
import { beginTurn } from "../../lifecycle/begin-turn";
import { changeTask, transitionTask } from "../../lifecycle/change-task";
import { cutBranch } from "../../lifecycle/cut-branch";
import { addNote, liveWorkTurn, UNREAD } from "../../lifecycle/inputs";
import { attachPull } from "../pulls/attach-pull";
import { addTask, goalInput } from "../tasks/create-task";
import { findWork, type Work } from "./find-work";
import { planTask, type TaskPlan } from "./plan-task";

export const adoptWorkInput = projectInput.extend({
  source: z
    .union([lineInput(LIMITS.addressChars), z.int().positive().transform(String)], {
      error: "give a pull request's number or URL, or a branch",
    })
    .describe("A pull request's number or URL, or a branch."),
  feedback: proseInput
    .default("")
    .describe("What to do first. Without it, only reviews and failed checks start a turn."),
  target: lineInput(LIMITS.branchChars)
    .optional()
    .describe("Where a branch with no pull request lands, if not on the default branch."),
  goal: goalInput
    .optional()
    .describe("One line, else the pull request's title or the first commit's subject."),
  code: codeSchema.optional().describe("A short name, else made from the goal."),
  ...agentChoiceInput.shape,
});

type Input = z.infer<typeof adoptWorkInput>;

/** Makes a parked task of a person's pull request or branch. Work that has a task already keeps that one. */
export async function adoptWork(engine: Engine, caller: Person, input: Input): Promise<Receipt> {
  const scope = await findProject(engine, caller, input.project, "steer");
  await assertMayPush(engine, scope.project.id);
  const work = await findWork(engine, scope.project, input.source);
  const { project, branch: adoptedName } = work;
  const where = { projectId: project.id, branch: { projectId: project.id, adoptedName } };
  const seen = await engine.db.task.findFirst({ where, include: TASK_PARTS });
  const kept = seen && (await isSameWork(engine, seen, work)) ? seen : null;
  const plan = kept ? null : await planTask(engine, work, input);
  const choice = { agent: input.agent ?? null, model: input.model ?? null, effort: input.effort ?? null };
  if (choice.agent) chooseAgent(settingsOf(engine, project), choice, "task");
  if (input.feedback)
    await assertRunnable(engine, project, kept ?? { ...choice, type: "task", runner: null }, caller, input);

  const receipt = await act(engine, caller, scope, async (change, by) => {
    await claimBranch(change, project.id, adoptedName);
    const found = await change.tx.task.findFirst({ where, select: { id: true } });
    let task = found && (await lockTask(change, found.id));
    if (task && isFinished(task.status) && task.pullState)
      throw new LazyError(
        "busy",
        `${task.code} is still letting go of ${adoptedName}. Adopt it again in a moment.`,
      );
    // A task that is not the one seen above was made by someone who adopted the same work meanwhile.
    if (plan && (!task || (task.id === seen?.id && isFinished(task.status)))) {
      if (task) await updateBranch(change, task, LET_GO);
      const runner = await chooseRunner(change, { teamId: project.teamId, userId: by.userId }, input.runner);
      task = await addAdopted(change, by, work, plan, { code: input.code, ...choice, ...runner });
    } else if (task) assertFits(task, work, input);
    if (!task) throw new LazyError("busy", `The task of ${adoptedName} has just changed. Adopt it again.`);
    task = await follow(change, task, by, work);
    return { task_id: task.id, ...(input.feedback && (await handOver(change, task, by, caller, input))) };
  });
  await publishBranch(engine, { id: receipt.task_id, projectId: project.id });
  return receipt;
}

/** Adopted work is held for every project on the repository, which one that may only read it must not be able to do. */
async function assertMayPush({ db }: Engine, projectId: string): Promise<void> {
  const link = await db.forgeLink.findUnique({ where: { projectId } });
  const missing = (link?.missingPermissions ?? []) as MissingPermission[];
  const push = missing.find(({ permission, isUntested }) => permission === "push" && !isUntested);
  if (link && push)
    throw new LazyError(
      "forge_refused",
      `Lazy cannot push to ${link.repository}, so it adopts nothing there. ${push.remedy} Then run \`lazy doctor\`.`,
    );
}

/** A branch's name can be used again for other work, once the task on it has ended. */
async function isSameWork(engine: Engine, task: Task, { head, pull }: Work): Promise<boolean> {
  if (!isFinished(task.status)) return true;
  const repo = repoOf(engine, task.projectId);
  const branch = branchOf(task);
  if (task.status === "complete") return !pull && contains(repo, branch.head, head);
  const hadPull =
    pull && (await engine.db.pullRequest.count({ where: { taskId: task.id, number: pull.number } }));
  return Boolean(hadPull) || contains(repo, head, branch.adoptedTip ?? branch.head);
}

async function addAdopted(
  change: Change,
  by: By,
  { project, origin }: Work,
  { goal, prompt, root, branch }: TaskPlan,
  chosen: Partial<Parameters<typeof addTask>[2]>,
): Promise<Task> {
  // It is never in the backlog, since its work has begun.
  const begun = { status: "blocked", starterId: by.userId } as const;
  const fields = { ...chosen, ...begun, projectId: project.id, goal, prompt, type: "task", parentId: null };
  const task = await addTask(change, by, fields);
  const cut = await cutBranch(change, task, null, { project, branches: origin.branches, root, parent: null });
  await change.enqueue("task.tidy", task.id);
  return changeTask(change, cut, { kind: "adopted", by }, { branch });
}

/** What only a new task can be given must not be dropped in silence. */
function assertFits(task: Task, { branch, pull }: Work, input: Input): void {
  const { code } = task;
  const has = `${branch} has a task already, ${code}`;
  if (input.code && input.code !== code)
    throw new LazyError("taken", `${has}, which keeps its code. Adopt it without a code.`);
  if (input.goal && input.goal !== task.goal)
    throw new LazyError("taken", `${has}. Name no goal, or change it by editing that task.`);
  const target = pull?.target ?? task.target;
  if (input.target && input.target !== target) {
    const move = pull
      ? `change the base of ${pullRef(pull.forge, pull.number)} on ${pull.forge.name}`
      : `move ${code} onto ${input.target}`;
    throw new LazyError("taken", `${has}, which lands on ${target}. Name no target, or first ${move}.`);
  }
  // Only a turn that begins now takes another choice.
  if (input.feedback && !isBusy(task.status)) return;
  const other = (["agent", "model", "effort"] as const).find((key) => input[key] && input[key] !== task[key]);
  if (other)
    throw new LazyError(
      "taken",
      `${has}. Name no ${other}, or change it by editing that task once no turn runs.`,
    );
}

/** Reopens the task if it was closed, and gives it the pull request if it has none. */
async function follow(change: Change, locked: Task, by: By, { branch, pull }: Work): Promise<Task> {
  const reopened = { type: "reopened", hasBegun: true, hasLanded: false } as const;
  const task =
    locked.status === "abandoned"
      ? await transitionTask(change, locked, reopened, { kind: "reopened", by })
      : locked;
  if (!pull || isFinished(task.status)) return task;
  if (!task.pullState) return attachPull(change, task, pull);
  const where = { taskId: task.id, state: "open", number: { not: pull.number } } as const;
  const other = await change.tx.pullRequest.findFirst({ where, select: { number: true } });
  if (!other) return task;
  throw new LazyError(
    "taken",
    `The task ${task.code} already follows ${branch}, for ${pull.forge.mark}${other.number}. Close that task to adopt ${pullRef(pull.forge, pull.number)}.`,
  );
}

/** Starts a turn with the feedback, or leaves it as a note on a busy task. A repeat of what is under way adds nothing. */
async function handOver(
  change: Change,
  task: Task,
  by: By,
  owner: Person,
  input: Input,
): Promise<{ turn?: number }> {
  const { tx } = change;
  const { feedback: words } = input;
  const taskId = task.id;
  if (!isBusy(task.status))
    return beginTurn(change, task, { cause: "unblock", by, owner, choice: input, words });
  const sequence = await liveWorkTurn(change, taskId);
  const isRepeat =
    (sequence !== null && (await tx.turn.count({ where: { taskId, sequence, words } }))) ||
    (await tx.turnInput.count({ where: { taskId, kind: "note", text: words, ...UNREAD } }));
  if (isRepeat) return {};
  await addNote(change, task, by, { kind: "note", text: words });
  return {};
}
