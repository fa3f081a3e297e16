import { z } from "zod";
import { LIMITS } from "../limits";
import { instructionsSchema } from "../prompts/lazy-md";
import type { Effort } from "../settings/agents";
import { snapshotUseSchema } from "../snapshots/snapshot-use";
import { clip, harmless } from "../text/harmless";
import type { Price } from "../turns/prices";
import type { StepName } from "../turns/steps";
import { transcriptEventSchema } from "../turns/transcript";
import { modelUsageSchema } from "../turns/usage";
import type { Assignment } from "./assignment";
import type { PromptAttachments } from "./attachments";
import { type BranchPosition, type Rescue, sha, worktreeSchema } from "./checkout";
import { conversationSchema } from "./conversation";
import { type Lease, leaseSchema } from "./lease";
import { toolCallSchema } from "./tool-call";
import type { StageReport } from "./trial";

const id = z.uuid();
const index = z.number().int().nonnegative();
const text = (max: number) => z.string().overwrite((value) => clip(harmless(value), max));

/** How often a runner says hello. One that is silent for three of these counts as gone. */
export const HELLO_EVERY_MS = 5000;

/** Rises when a runner of an earlier release could no longer finish a run. */
export const PROTOCOL = 6;

/** Every call names the runner's `PROTOCOL` in this header, so that even one in mid-turn is told to upgrade. */
export const PROTOCOL_HEADER = "Lazy-Protocol";

export const helloSchema = z.object({
  /** Kept in the runner's folder, so that it survives a restart. */
  runner_id: id,
  name: text(LIMITS.nameChars),
  slots: index,
  /** Why a test sandbox did not launch, with the remedy; null if it did. */
  sandbox_problem: text(4000).nullable(),
  /** The tasks whose worktrees it holds. */
  task_ids: z.array(id).max(10_000),
  /** The projects of which it holds anything. */
  project_ids: z.array(id).max(10_000),
  /** Those of which it holds snapshots. */
  snapshot_project_ids: z.array(id).max(10_000).optional(),
});
export type Hello = z.infer<typeof helloSchema>;
export type HelloAnswer = {
  has_queued_runs: boolean;
  finished_task_ids: string[];
  deleted_project_ids: string[];
  /** By project: its snapshots of any earlier generation have been discarded. */
  snapshot_generations: Record<string, number>;
};

/** A repeat with the same `claim_key` gets the same run, so a lost answer strands nothing. */
export const claimSchema = z.object({ runner_id: id, claim_key: id });
export type Claim = z.infer<typeof claimSchema>;

/** How a connector hears of work, since it cannot reach the queue. */
export const awaitWorkSchema = z.object({ wait_ms: index.max(LIMITS.longestWaitMs) });

/** What the gateway has seen of this attempt so far. */
const traffic = {
  usage: z.array(modelUsageSchema).max(100),
  /** Each as `host:port`. */
  refused_hosts: z.array(text(300)).max(LIMITS.refusedHostsListed),
};

/** Renews the lease, then waits up to `wait_ms` for a stop. */
export const heartbeatSchema = z.object({
  lease: leaseSchema,
  ...traffic,
  wait_ms: index.max(LIMITS.longestWaitMs),
});
export type Heartbeat = z.infer<typeof heartbeatSchema>;

/**
 * Reports the attempt's usage, gives up the last grant, and asks whether a request for `model` may go out.
 * With null, no request is waiting.
 */
export const spendSchema = z.object({
  lease: leaseSchema,
  usage: traffic.usage,
  model: modelUsageSchema.shape.model.nullable(),
});
export type Spend = z.infer<typeof spendSchema>;

/**
 * Lets a runner send requests without asking: for `ms` from when it asked, and while what it has used since then
 * costs less than `usd`, at `price` or a higher list price. The server counts all of `usd` as spent meanwhile.
 */
export type Grant = { usd: number; ms: number; price: Price };

export type SpendAnswer = {
  halt: Outcome | null;
  /** Other turns' grants may cover all that is left. Ask again shortly. */
  must_wait: boolean;
  /** Null near a limit: the runner then asks before each request, and reports each reply as soon as it ends. */
  grant: Grant | null;
};

/** `from` counts the events that this attempt sent before, so a repeated batch is stored once. */
export const appendSchema = z.object({
  lease: leaseSchema,
  from: index,
  events: z.array(transcriptEventSchema).max(LIMITS.eventsPerBatch),
});
export type Append = z.infer<typeof appendSchema>;

const noteIds = z.array(z.string().max(LIMITS.nameChars)).max(LIMITS.entriesPerTask);

/** Asks, in the middle of a step, for the notes that are due. `known` are those that earlier answers gave. */
export const notesSchema = z.object({ lease: leaseSchema, step: index, known: noteIds });
export type NotesQuestion = z.infer<typeof notesSchema>;
export type LiveNotes = { ids: string[]; prompt: string; attachments?: PromptAttachments };

/** A larger pack does not travel in a call: git pushes or fetches it. */
export const INLINE_PACK_BYTES = 256 * 1024;

export const saveSchema = z.object({
  lease: leaseSchema,
  /** Rises with each save of an attempt; one that arrives after a later one is ignored. */
  serial: z.number().int().positive(),
  worktree: worktreeSchema,
  /** A git pack in base64, with what the server lacks of the worktree's commits. Left out if those were pushed. */
  pack: z
    .base64()
    .max(Math.ceil(INLINE_PACK_BYTES / 3) * 4)
    .optional(),
  /** Left out if unchanged. */
  conversation: conversationSchema.optional(),
  /** The last step whose prompt the saved conversation holds; with no conversation, the last completed. */
  heard_step: index.nullable(),
  /** Live notes that the saved conversation holds, with the model's answer to them. */
  heard_notes: noteIds.optional(),
});
export type Save = z.infer<typeof saveSchema>;

/** `since` is where the runner last saw the branch. Its mirror has that head. */
export const branchSchema = leaseSchema.extend({ since: z.object({ head: sha, floor: sha }).optional() });
export type BranchQuestion = z.infer<typeof branchSchema>;

/** `update` comes if the floor has moved since, and its `pack`, in base64, leads from that head to this one. */
export type BranchAnswer = BranchPosition & { update?: { pack: string; target_head: string | null } };

/** Failures that trying again would not cure. */
const FAILURE_CAUSES = [
  "bad_key",
  "no_credit",
  "no_own_key",
  "key_withdrawn",
  "max_task_usd",
  "max_daily_usd",
  "max_usd_without_human",
  "unknown_model",
  "model_unreachable",
  /** The proxy, or a certificate, on the way to the model. */
  "network",
  "missing_program",
  "no_sandbox",
  "disk_limit",
  "unsupported_repository",
  /** The project's `install`, `setup`, `pre_turn` or a service. */
  "environment",
] as const;
export type FailureCause = (typeof FAILURE_CAUSES)[number];

export type { SentToolCall } from "./tool-call";

export const outcomeSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("completed"), report: text(LIMITS.reportChars) }),
  z.object({ kind: z.literal("stopped") }),
  /**
   * The runner has saved the work and given the run up, and any runner may go on with it. With
   * `waiting_calls`, the turn is suspended until what those wait on has settled.
   */
  z.object({
    kind: z.literal("handed_back"),
    waiting_calls: z.array(toolCallSchema).max(LIMITS.suspendedCalls).optional(),
  }),
  /** The provider will not answer before `resets_at`. */
  z.object({ kind: z.literal("usage_limit"), resets_at: z.iso.datetime(), detail: text(4000) }),
  /** The harness could not resume the conversation, and did nothing. */
  z.object({ kind: z.literal("conversation_lost") }),
  z.object({ kind: z.literal("failed"), cause: z.enum(FAILURE_CAUSES), detail: text(4000) }),
  z.object({ kind: z.literal("crashed"), detail: text(4000) }),
]);
export type Outcome = z.infer<typeof outcomeSchema>;

/**
 * Reports how step `step` ended, after it was saved, and asks for the next. Step 0 is the runner's own
 * preparation. A repeat gets the same answer, also once that answer has closed the turn.
 */
export const nextSchema = z.object({
  lease: leaseSchema,
  step: index,
  outcome: outcomeSchema,
  ...traffic,
  /** With step 0: the worktree's LAZY.md files. */
  instructions: instructionsSchema.optional(),
  /** With step 0, if the project has an `install`. */
  snapshot: snapshotUseSchema.optional(),
});
export type Next = z.infer<typeof nextSchema>;

/** How a run with no agent ended. `failed` has the end of what it printed. */
export const resultSchema = z.object({ lease: leaseSchema, outcome: outcomeSchema });
export type Result = z.infer<typeof resultSchema>;

export type Step = {
  index: number;
  name: StepName;
  prompt: string;
  system_prompt: string;
  /** Drop the harness's conversation and begin a new one. */
  fresh_conversation: boolean;
  /** The branch's floor when the step was written, and whether a sync's merge was unfinished. */
  branch: { floor: string; is_merging: boolean };
  /** The agent may be handed notes while this step runs. */
  takes_notes: boolean;
  /** In place of the agent's own, for this step. */
  effort?: Effort;
  attachments?: PromptAttachments;
};

export type NextAnswer =
  | { kind: "step"; step: Step }
  /** The agent is done. Run the project's `post_turn`, save, and report that as step `index`. */
  | { kind: "post_turn"; index: number }
  /** This runner's part is over: the turn has ended, or has gone back to the queue. */
  | { kind: "closed" };

/**
 * A key in the `_meta` of a tool's result: the call waits on another run, and this is not its answer yet.
 * The gateway sends the call again under the same idempotency key, and the server holds each repeat.
 */
export const STILL_WAITING = "lazy/still_waiting";

/** The server as a runner sees it. Every call is safe to repeat, and a refusal is a `LazyError`. */
export type RunnerServer = {
  hello(input: Hello): Promise<HelloAnswer>;
  claim(input: Claim): Promise<Assignment | null>;
  heartbeat(input: Heartbeat): Promise<{ stop: boolean }>;
  /** The saved conversation's archive, in base64. */
  conversation(input: Lease): Promise<{ archive: string } | null>;
  /** Where the task's branch is now. It moves under a running agent when a subtask is accepted. */
  branch(input: BranchQuestion): Promise<BranchAnswer>;
  spend(input: Spend): Promise<SpendAnswer>;
  append(input: Append): Promise<void>;
  notes(input: NotesQuestion): Promise<LiveNotes | null>;
  save(input: Save): Promise<void>;
  next(input: Next): Promise<NextAnswer>;
  rescue(input: Rescue): Promise<void>;
  stage(input: StageReport): Promise<void>;
  /** Ends a run that has no agent, and so no steps. */
  result(input: Result): Promise<void>;
};
