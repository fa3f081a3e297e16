import { attachmentsInput } from "@lazy/core/attachments/refusals";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { assertMay } from "@lazy/core/tasks/statuses";
import { proseInput, referenceInput } from "@lazy/core/text/inputs";
import { isNote } from "@lazy/core/turns/inputs";
import { z } from "zod";
import { branchOf } from "../../branches/branch-of";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { actOn, type Receipt } from "../../kernel/access/act";
import { byCaller, ownerOf } from "../../kernel/access/by";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, type TaskScope, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { agentChoiceInput, assertRunnable } from "../../lifecycle/agent-choice";
import { findAttachable } from "../../lifecycle/attachments";
import { beginTurn, type NewTurn } from "../../lifecycle/begin-turn";
import { unreadInputs } from "../../lifecycle/inputs";
import { verdictField, withVerdict } from "../../lifecycle/journal";
import { failedCheckOf } from "../../runs/read-checks";
import { isWithdrawing, withdrawIfQueued } from "../accept/withdraw-accept";
import { endReview } from "../changes/last-review";
import { takeLineComments } from "../changes/line-comments";
import { uploadsOfDraft, withDraft } from "./drafts";

// The ways to give a task that has been started its next turn.

/** The draft that this text came from, edited or not. */
const draft_id = z.uuid().optional();

export const resumeTaskInput = taskInput.extend(agentChoiceInput.shape);

export const unblockTaskInput = resumeTaskInput.extend({
  feedback: proseInput.describe(
    "What to do next. May be empty if notes, answers, findings or a failed check are waiting.",
  ),
  attachments: attachmentsInput,
  verdict: verdictField,
  plan: z
    .boolean()
    .optional()
    .describe(
      "Correct the plan that waits for approval. Without this, an unblock approves it and the work begins; feedback may then be empty.",
    ),
  /** The turn whose plan the caller has read. An approval is refused if there is a newer one. */
  plan_turn: z.int().positive().optional(),
  draft_id,
  /** The ids of the caller's pending line comments that go with the feedback. */
  line_comments: z.array(referenceInput).max(LIMITS.entriesPerTask).optional(),
});

export const askTaskInput = taskInput.extend({
  question: proseInput.min(1, "write the question"),
  attachments: attachmentsInput,
  draft_id,
});

export async function resumeTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof resumeTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  return queueTurn(engine, caller, scope, { cause: "resume", choice: input });
}

export async function unblockTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof unblockTaskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const { line_comments: lineComments, verdict, plan, plan_turn } = input;
  const turn = { cause: "unblock", choice: input, lineComments, verdict, plan, plan_turn } as const;
  const words = input.feedback;
  const attachments = input.attachments ?? (await uploadsOfDraft(engine, caller, input.draft_id));
  if (words || attachments.length) {
    const draft = {
      task: scope.task,
      // Words for a plan that is still being written must not approve it when they are sent again.
      kind: (plan ?? (scope.task.isPlanning && scope.task.status === "working")) ? "plan" : "work",
      text: words,
      attachments,
      replaces: input.draft_id,
    } as const;
    return withDraft(engine, caller, draft, (draftId) =>
      queueTurn(engine, caller, scope, { ...turn, words, attachments }, draftId),
    );
  }
  if (turn.lineComments?.length || plan_turn || (scope.task.isPlanning && !plan))
    return queueTurn(engine, caller, scope, turn);
  const unread = await unreadInputs(engine.db, scope.task.id);
  if (unread.some((one) => isNote(one) || one.kind === "findings"))
    return queueTurn(engine, caller, scope, turn);
  if (await failedCheckOf(engine, engine.db, scope.task)) return queueTurn(engine, caller, scope, turn);
  throw new LazyError(
    "invalid",
    "feedback: write what the agent should do next, or resume the task with none.",
  );
}

/** Queues a read-only turn. Its report is the answer. */
export async function askTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof askTaskInput>,
): Promise<Receipt & { turn: number }> {
  const scope = await findTask(engine, caller, input, "steer");
  const words = input.question;
  const attachments = input.attachments ?? (await uploadsOfDraft(engine, caller, input.draft_id));
  const draft = {
    task: scope.task,
    kind: "ask",
    text: words,
    attachments,
    replaces: input.draft_id,
  } as const;
  return withDraft(engine, caller, draft, (draftId) =>
    queueTurn(engine, caller, scope, { cause: "ask", words, attachments }, draftId),
  );
}

/** Queues a separate review, whatever the task's mode. */
export async function reviewTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  assertMay("review", scope.task);
  if (branchOf(scope.task).filesChanged === 0)
    throw new LazyError("wrong_status", `${scope.task.code} has no committed changes to review.`);
  return queueTurn(engine, caller, scope, { cause: "review" });
}

async function queueTurn(
  engine: Engine,
  caller: Steerer,
  scope: TaskScope,
  turn: Pick<NewTurn, "choice" | "words" | "plan" | "plan_turn"> & {
    cause: "resume" | "unblock" | "ask" | "review";
    lineComments?: string[] | undefined;
    verdict?: string | undefined;
    attachments?: string[];
  },
  draftId: string | null = null,
): Promise<Receipt & { turn: number }> {
  const isFeedback = turn.cause === "unblock";
  if (!isFeedback || !isWithdrawing(scope.task, byCaller(caller))) assertMay(turn.cause, scope.task);
  const { parentId, target } = scope.task;
  const project = await refreshIfReachable(engine, scope.project, target && !parentId ? [target] : []);
  await assertRunnable(engine, project, scope.task, ownerOf(caller), turn.choice);
  return actOn(engine, caller, scope, async (change, locked, by) => {
    const free = isFeedback ? await withdrawIfQueued(change, locked, by) : locked;
    const task = await withVerdict(change, free, by, turn.verdict);
    if (draftId) await change.tx.draft.deleteMany({ where: { id: draftId } });
    if (isFeedback && by.actor === "human" && by.userId) await endReview(change, task.id, by.userId);
    const words = turn.lineComments?.length
      ? await takeLineComments(change, task, by, turn.lineComments, turn.words ?? "")
      : turn.words;
    const files = await findAttachable(change.tx, caller, task.projectId, turn.attachments);
    return beginTurn(change, task, { ...turn, words, files, by, owner: ownerOf(caller) });
  });
}
