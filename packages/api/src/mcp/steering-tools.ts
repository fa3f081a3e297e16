import { adoptWork, adoptWorkInput } from "@lazy/engine/features/adopt/adopt-work";
import { deferChild, deferChildInput } from "@lazy/engine/features/clusters/deferrals";
import { comment, commentInput } from "@lazy/engine/features/notes/comment";
import { resolveItem, resolveItemInput } from "@lazy/engine/features/notes/resolve-item";
import { writeJournal, writeJournalInput } from "@lazy/engine/features/notes/write-journal";
import { submitTask } from "@lazy/engine/features/pulls/submit-task";
import { closeTask, closeTaskInput } from "@lazy/engine/features/tasks/close-task";
import {
  resumeTask,
  resumeTaskInput,
  reviewTask,
  unblockTask,
  unblockTaskInput,
} from "@lazy/engine/features/tasks/continue-task";
import { createAndStart, createAndStartInput } from "@lazy/engine/features/tasks/create-and-start";
import { editTask, editTaskInput } from "@lazy/engine/features/tasks/edit-task";
import { reopenTask } from "@lazy/engine/features/tasks/reopen-task";
import { reparentTask, reparentTaskInput } from "@lazy/engine/features/tasks/reparent-task";
import { startTask, startTaskInput } from "@lazy/engine/features/tasks/start-task";
import { stopTask } from "@lazy/engine/features/tasks/stop-task";
import { tagTask, tagTaskInput, untagTask } from "@lazy/engine/features/tasks/tag-task";
import { once, type Receipt } from "@lazy/engine/kernel/access/act";
import { requireCaller, type Steerer } from "@lazy/engine/kernel/access/caller";
import { taskInput } from "@lazy/engine/kernel/access/scope";
import type { Engine } from "@lazy/engine/kernel/engine";
import { showTask, summariseTask } from "@lazy/engine/views/show-task";
import type { z } from "zod";
import { IMPORT_TOOL } from "./import-tool";
import { lean, standing } from "./lean-answers";
import { type Audience, type Json, type Tool, tool } from "./tool";
import { UPLOAD_TOOL } from "./upload-tool";

export const STEERERS: Audience[] = ["builder", "agent"];

/** For the tools that shape the backlog and start nothing. */
const IN_PLANS_TOO = { offeredTo: [...STEERERS, "planner"] satisfies Audience[] };

/** A tool that answers with the task's code and status, the turn that it began, and whatever `more` picks. */
function steering<Schema extends z.ZodObject<{ project: z.ZodString }>, Done extends Receipt>(
  name: string,
  schema: Schema,
  operation: (engine: Engine, caller: Steerer, input: z.output<Schema>) => Promise<Done>,
  description: string,
  { offeredTo = STEERERS, more }: { offeredTo?: Audience[]; more?: (receipt: Done) => Json } = {},
): Tool {
  return tool(
    name,
    offeredTo,
    schema,
    async ({ engine, caller }, input) => {
      const { receipt } = await once(engine, caller, () => operation(engine, caller, input));
      const task = await summariseTask(engine, caller, { project: input.project, task: receipt.task_id });
      return { ...standing(task), ...lean({ turn: receipt.turn, ...more?.(receipt) }) };
    },
    description,
  );
}

export const STEERING_TOOLS: Tool[] = [
  steering(
    "lazy_create",
    createAndStartInput,
    createAndStart,
    "Create a task. An agent's are its subtasks, and see only what it has committed.",
    IN_PLANS_TOO,
  ),
  IMPORT_TOOL,
  UPLOAD_TOOL,
  steering(
    "lazy_edit",
    editTaskInput,
    editTask,
    "Change a task, from its next turn on. A driver may set on itself the review that its children inherit.",
    IN_PLANS_TOO,
  ),
  steering(
    "lazy_start",
    startTaskInput,
    startTask,
    "Start a backlog task. Start all that can run side by side, then call lazy_wait.",
  ),
  steering(
    "lazy_unblock",
    unblockTaskInput,
    unblockTask,
    "Start a parked task's next turn, with your feedback and any waiting notes.",
  ),
  steering("lazy_resume", resumeTaskInput, resumeTask, "Start a parked task's next turn, with no feedback."),
  steering("lazy_stop", taskInput, stopTask, "Halt a task's running turn. Its work is kept."),
  steering("lazy_close", closeTaskInput, closeTask, "Give a task up. None of its work lands.", IN_PLANS_TOO),
  steering("lazy_reopen", taskInput, reopenTask, "Reopen an accepted or closed task. This starts no turn."),
  steering(
    "lazy_comment",
    commentInput,
    comment,
    "Leave a note for a task's agent. It starts nothing: a running agent gets it soon, a parked one with the next unblock.",
    { ...IN_PLANS_TOO, more: ({ id }) => ({ entry_id: id }) },
  ),
  steering(
    "lazy_journal",
    writeJournalInput,
    writeJournal,
    "Record a decision in a task's journal, or your own. Only people read it.",
    IN_PLANS_TOO,
  ),
  steering(
    "lazy_review",
    taskInput,
    reviewTask,
    "Have a second agent review a parked task. lazy_wait gives the verdict.",
  ),
  steering(
    "lazy_defer",
    deferChildInput,
    deferChild,
    "Stop and set aside a child that you cannot finish. A person must answer your question before the cluster lands.",
    { offeredTo: ["driver"], more: () => ({ deferred: true }) },
  ),
  steering(
    "lazy_reparent",
    reparentTaskInput,
    (engine, caller, input) => reparentTask(engine, requireCaller(caller, "person"), input),
    "Move a task under another, such as a cluster, or onto a branch. It takes only its own work along.",
    { offeredTo: ["builder"] },
  ),
  steering(
    "lazy_adopt",
    adoptWorkInput,
    (engine, caller, input) => adoptWork(engine, requireCaller(caller, "person"), input),
    "Make a task of a pull request or branch that a person began. Its agent answers the reviews and fixes the checks. A repeat gives the same task.",
    { offeredTo: ["builder"] },
  ),
  tool(
    "lazy_submit",
    ["builder"],
    taskInput,
    async ({ engine, caller }, input) => {
      await submitTask(engine, requireCaller(caller, "person"), input);
      const { code, status, pull_request, submitted_branch } = await showTask(engine, caller, input);
      return {
        code,
        status,
        submitted_branch,
        pull_request: pull_request && { ...pull_request, comments: undefined },
      };
    },
    "Push a top-level task's branch to the origin. With a forge connected, open or update its pull request; with none, a person merges the branch there, which completes the task.",
  ),
  steering("lazy_tag", tagTaskInput, tagTask, "Tag a task.", IN_PLANS_TOO),
  steering("lazy_untag", tagTaskInput, untagTask, "Remove a tag from a task.", IN_PLANS_TOO),
  steering(
    "lazy_resolve",
    resolveItemInput,
    resolveItem,
    "Resolve a raised item; promote makes it a backlog task. Its agent hears with the next lazy_unblock.",
    { more: ({ promoted_to }) => ({ resolved: true, promoted_to }) },
  ),
];
