import type { LandingStyle } from "../accept/landing-reasons";
import type { UploadView } from "../attachments/views";
import type { Reason } from "../errors";
import type { CheckSummary } from "../evidence/checks";
import type { FlagCode } from "../evidence/flags";
import type { Evidence } from "../evidence/views";
import type { AdoptionView, PullView } from "../forge/views";
import type { ReviewSettings } from "../review/choices";
import type { Finding, Verdict } from "../review/verdict";
import type { Effort, Harness } from "../settings/agents";
import type { SnapshotUse } from "../snapshots/snapshot-use";
import type { Cause } from "../turns/causes";
import type { Usage } from "../turns/usage";
import type { SubmittedBranch } from "./submitted-branch";

// The JSON that the API, the CLI and MCP all show. Outside programs rely on it: add fields, change none.

export const TASK_TYPES = [
  "task",
  "cluster",
  "feature",
  "fix",
  "refactor",
  "test",
  "document",
  "audit",
  "migrate",
  "spike",
  "tidy",
] as const;
export type TaskType = (typeof TASK_TYPES)[number];

export type TaskStatus =
  | "backlog"
  | "working"
  | "blocked"
  | "conflict"
  | "submitted"
  | "interrupted"
  | "pairing"
  | "merging"
  | "complete"
  | "abandoned";

/** What a `working` task is doing. `no_runner` is queued while no runner that could take it is online. */
export type Activity =
  | "queued"
  | "no_runner"
  | "retrying"
  | "preparing"
  | "planning"
  | "agent"
  | "waiting"
  | "reviewing"
  | "syncing"
  | "checking"
  | "wrapping_up"
  | "stopping";

export type TaskAction =
  | "start"
  | "unblock"
  | "resume"
  | "ask"
  | "review"
  | "check"
  | "sync"
  | "pair"
  | "reparent"
  | "comment"
  | "edit"
  | "stop"
  | "submit"
  | "accept"
  | "withdraw"
  | "reject"
  | "close"
  | "reopen";

export type Actor = "human" | "builder" | "agent" | "system";

export type TurnKind = "work" | "plan" | "ask" | "review" | "sync";

/** The kinds of turn that a person starts with a message, which can be kept as a draft. */
export type DraftKind = "work" | "plan" | "ask";

export type Ending = "final" | "needs_input" | "undeclared" | "stopped" | "crashed" | "failed";

export type Ref = { id: string; code: string; goal: string; status: TaskStatus };

/** `url` is null if the project had left its forge before Lazy kept it. */
export type IssueLink = { number: number; url: string | null };

export type DiffStat = { files: number; additions: number; deletions: number };

export type TaskSummary = {
  id: string;
  code: string;
  goal: string;
  type: TaskType;
  status: TaskStatus;
  activity: Activity | null;
  /** With `no_runner`: what the task waits for, and what to do. */
  waits_for: string | null;
  stopped: boolean;
  /** How the latest work or plan turn ended; null while it runs, and before the first. */
  ending: Ending | null;
  /** Someone asked for a plan first, and nobody has approved one yet. */
  planning: boolean;
  /** Its latest plan turn ended with a plan and no question, so an unblock would approve it. */
  plan_ready: boolean;
  /** Its agent has declared the work done, and has committed nothing in a later turn. */
  final: boolean;
  /** The final is older than the task's last feedback. */
  final_outdated: boolean;
  /** The task's latest run of `accept_check`, if it has had one. */
  check: CheckSummary | null;
  /** A person reverted the task's commit in its parent, and the task's work has not changed since. */
  reverted: boolean;
  /** The task's latest event is the refusal of a person's accept. */
  accept_refused: boolean;
  /** When Lazy resumes the task by itself, after a crash or a usage limit. */
  retry_at: string | null;
  /** The spent budget that keeps the task parked. */
  spent_budget: { key: string; message: string } | null;
  /** What the running agent last said that it is doing. */
  progress: string | null;
  /** How many of its blocking items are open. */
  open_questions: number;
  /** The verdict of a separate review of the current head. */
  verdict: ReviewView["verdict"];
  /** Its parent is a cluster whose driver is at work or due to resume, so it needs no person. */
  driven: boolean;
  /** The forge's issue that the task is for, and that closes when its work reaches the default branch. */
  issue: IssueLink | null;
  /** The goal began as an issue's title, and so is outside text. */
  outside_goal: boolean;
  /** The parent's code. */
  parent: string | null;
  tags: string[];
  /** The agent's profile. Null until it is chosen, at the first start at the latest. */
  agent: string | null;
  owner: string;
  diff_stat: DiffStat;
  /** The codes of its flags, those of its accepted subtasks included. */
  flags: FlagCode[];
  /** The cost of the task's own turns. Null if they made no request, or used a model with no price. */
  cost_usd: number | null;
  created_at: string;
  updated_at: string;
};

export type TurnView = {
  sequence: number;
  kind: TurnKind;
  cause: Cause;
  actor: Actor;
  /** Who started it, in words: a name, "Ana's builder", "the agent of fix-login" or "Lazy". */
  started_by: string;
  /**
   * The email address of the author of the turn's commits: whoever asked for it, or else the system identity.
   */
  owner: string;
  owner_name: string;
  /** Whose model key it spent, in words: "the team", "the project" or a name. Null if it needed none. */
  key_of: string | null;
  /** The connector that it ran on, in words. Null if it was hosted. */
  ran_on: string | null;
  agent: string;
  harness: Harness;
  model: string | null;
  effort: Effort;
  /** The branch's head when the turn was queued. */
  head_before: string;
  /** What was written with an unblock, or the question of an ask. */
  feedback: string | null;
  /** The exact prompt of the first step; empty until a runner has asked for it. */
  prompt: string;
  /** The agent's last whole report. */
  report: string | null;
  final_note: string | null;
  ending: Ending | null;
  /** Why it crashed or failed, and what to do. */
  problem: string | null;
  uncommitted: string[];
  /** The hosts, as `host:port`, that its sandbox tried and was not allowed to reach. */
  refused_hosts: string[];
  /** Whether it started warm, and why not. Null if the project has no `install`, or the turn did not get that far. */
  snapshot: (SnapshotUse & { summary: string }) | null;
  /** The LAZY.md files that were in its system prompt. */
  instruction_files: string[];
  usage: Usage;
  queued_at: string;
  started_at: string | null;
  ended_at: string | null;
};

/** Who wrote or did something, and when. `author` has the form of `TurnView.started_by`. */
export type Signed = { actor: Actor; author: string; created_at: string };

export type CommentView = Signed & {
  id: string;
  content: string;
  delivered_in_turn: number | null;
  /** When the agent's reading of it was saved. Null until then, and for a note that 0.1.0 delivered. */
  read_at: string | null;
  /** The caller wrote the note, and no agent has been shown it. */
  editable: boolean;
  /** The note relays a comment or a failed check of the pull request. */
  from_forge: boolean;
  /** The raised item that the note answers. */
  raised_item: string | null;
};

/** A file that a task has been given. Its name is unique in the task. */
export type AttachmentView = UploadView &
  Signed & {
    /** What it came with. */
    on: "task" | "feedback" | "question" | "note";
    /** The turn of that feedback or question. */
    turn: number | null;
    /** The id of that note. */
    note: string | null;
    delivered_in_turn: number | null;
  };

export type JournalEntry = Signed & { id: string; content: string };

export type RaisedStatus = "open" | "responded" | "dismissed" | "acknowledged" | "promoted";

export type RaisedItemView = {
  id: string;
  /** The task's code. */
  task: string;
  turn: number;
  blocking: boolean;
  title: string;
  explanation: string;
  options: string[];
  status: RaisedStatus;
  /** The answer, or the reason. */
  resolution: string | null;
  resolved_by: string | null;
  /** The code of the deferred or accepted child that the item is about. */
  about: string | null;
  /** The code of the task that the item was promoted to. */
  promoted_to: string | null;
  created_at: string;
};

/** One change to a task, with the task's status after it. */
export type HistoryEntry = Signed & { kind: string; status: TaskStatus };

export type ReviewView = {
  turn: number;
  kind: "self" | "separate";
  /** The commit that was reviewed. */
  head: string;
  /** Null while the review runs. `failed` if it ended without a verdict. */
  verdict: Verdict | "failed" | null;
  findings: Finding[];
  security: string | null;
  data_integrity: string | null;
  /** The review is older than the task's last feedback. */
  outdated: boolean;
};

export type ProtectedFileView = {
  path: string;
  change: "added" | "modified" | "deleted";
  /** Identifies the file's new content, so that an approval covers no other version. */
  content: string;
  approved: boolean;
};

/** Work that is kept but is not on the task's branch. `paths` lists the first of the `count` files that it would change. */
export type RescuedWork = {
  kind: "stash" | "commits";
  commit: string;
  ref: string;
  paths: string[];
  count: number;
};

export type ClusterProgress = {
  accepted: number;
  total: number;
  closed: number;
  running: Ref[];
  deferred: Ref[];
  reverted: Ref[];
  /** The children that moved up when the cluster was accepted or closed. They count in `total`. */
  left_unfinished: Ref[];
};

/** Where an accept stands among those that wait for its target. */
export type QueuePlace = {
  /** From 1. */
  place: number;
  length: number;
  /** The other tasks in the check that it waits for. */
  stacked_with: string[];
};

export type AcceptView = {
  id: string;
  state: "landing" | "landed" | "refused" | "reverted";
  /** The accept is waiting for `accept_check`. */
  checking: boolean;
  /** Null once the accept is out of its target's queue. */
  queue: QueuePlace | null;
  /** The gates that were overridden. */
  overrode: string[];
  target: string;
  /** The commit on the target, once it has landed. */
  commit: string | null;
  /** Why the accept was refused, or why landing is taking more than one try. */
  reasons: Reason[];
  /** The warnings at the time when the accept was evaluated. */
  warnings: Reason[];
};

export type TaskView = TaskSummary & {
  /** `team/project`. */
  project: string;
  url: string;
  /** The task runs on the sample project's scripted model. */
  scripted: boolean;
  prompt: string;
  /** The name of the schedule that made the task, while that exists. */
  schedule: string | null;
  /** The latest plan that a turn finished, approved or not. */
  plan: { turn: number; text: string } | null;
  branch: string | null;
  /** The branch that an accept lands on. */
  target: string | null;
  base: string | null;
  head: string | null;
  model: string | null;
  effort: Effort | null;
  /** `hosted`, `connector` or a connector's name. Null follows its agent's profile. */
  runner: string | null;
  /** Who is pairing on the task, and when the pairing expires. */
  pairing: { by: string; until: string } | null;
  /** The `[serve]` services that the caller can open. */
  services: { name: string; url: string }[];
  close_reason: string | null;
  /** The task was closed by a reject. */
  rejected: boolean;
  /** The total of all the task's turns. */
  usage: Usage;
  turns: TurnView[];
  /** The files that the task's agent has been given, oldest first. */
  attachments: AttachmentView[];
  comments: CommentView[];
  journal: JournalEntry[];
  raised_items: RaisedItemView[];
  /** Oldest first, finished ones too. */
  children: TaskSummary[];
  /** The children that moved up when the task was accepted or closed, as they are now. */
  left_unfinished: TaskSummary[];
  /** Oldest first. */
  commits: { sha: string; message: string; author: string; at: string }[];
  /** The caller's feedback and questions that were refused and kept, oldest first. */
  drafts: { id: string; kind: DraftKind; text: string; attachments: UploadView[]; created_at: string }[];
  /** The ids of the caller's line comments that no unblock has sent yet. */
  pending_line_comments: string[];
  /** What its status and the caller's role allow now. */
  actions: TaskAction[];
  /** What stands in the way of an accept by the caller. */
  accept_blockers: Reason[];
  /** What is worth knowing before an accept, but does not block it. */
  accept_warnings: Reason[];
  /**
   * The message for an accept's commit, while the task can be accepted. An accept that does not send it back
   * has not seen it, and closes only the task's own issues.
   */
  commit_message: string | null;
  landing: LandingStyle;
  /** Saved work that would not land with the task. Listed only while the task can be accepted. */
  rescued_work: RescuedWork[];
  review: ReviewSettings;
  /** The reviews since the task was last accepted, oldest first. */
  reviews: ReviewView[];
  evidence: Evidence;
  protected_files: ProtectedFileView[];
  /** The agent's reason for changing the protected files. */
  protected_justification: string | null;
  /** Only on a cluster. */
  cluster_progress?: ClusterProgress;
  /** The task's latest pull request, if it has had one. */
  pull_request: PullView | null;
  /** Null unless a person began the work. */
  adopted: AdoptionView | null;
  /** Null unless it was submitted to an origin with no forge. */
  submitted_branch: SubmittedBranch | null;
  last_accept: AcceptView | null;
  /** The `seq` of the transcript's last event. */
  transcript_length: number;
};

export type ChangedFile = {
  path: string;
  old_path: string | null;
  change: "added" | "deleted" | "modified" | "renamed";
  binary: boolean;
  additions: number;
  deletions: number;
  old_mode: string | null;
  mode: string | null;
  /** The id of its new content; null if it is deleted. */
  blob: string | null;
};

export type Patch = { patch: string; truncated: boolean };
