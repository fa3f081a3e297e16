import type { Reason } from "../errors";
import type { Effort, Harness } from "../settings/agents";
import type { Usage } from "../turns/usage";

// The JSON that the API, the CLI and MCP all show. Outside programs rely on it: add fields, change none.

export const TASK_TYPES = [
  "task",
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
  "backlog" | "working" | "blocked" | "interrupted" | "merging" | "complete" | "abandoned";

/** What a `working` task is doing. `no_runner` is queued while no runner that could take it is online. */
export type Activity = "queued" | "no_runner" | "preparing" | "agent" | "wrapping_up" | "stopping";

export type TaskAction = "start" | "unblock" | "stop" | "accept" | "close";

export type Actor = "human" | "builder" | "agent" | "system";

export type Ending = "final" | "undeclared" | "stopped" | "crashed" | "failed";

export type DiffStat = { files: number; additions: number; deletions: number };

export type TaskSummary = {
  id: string;
  code: string;
  goal: string;
  type: TaskType;
  status: TaskStatus;
  activity: Activity | null;
  stopped: boolean;
  /** How the latest turn ended; null while it runs, and before the first. */
  ending: Ending | null;
  /** The agent's profile. Null until it is chosen, at the first start at the latest. */
  agent: string | null;
  owner: string;
  diff_stat: DiffStat;
  created_at: string;
  updated_at: string;
};

export type TurnView = {
  sequence: number;
  kind: "work";
  actor: Actor;
  /** The email address of the person who asked for the turn. */
  owner: string;
  owner_name: string;
  agent: string;
  harness: Harness;
  /** What that person wrote with an unblock. */
  feedback: string | null;
  /** The exact prompt of the first step; empty until a runner has asked for it. */
  prompt: string;
  /** The agent's closing text of the first step. */
  report: string | null;
  final_note: string | null;
  ending: Ending | null;
  /** Why it crashed or failed, and what to do. */
  problem: string | null;
  uncommitted: string[];
  usage: Usage;
  queued_at: string;
  started_at: string | null;
  ended_at: string | null;
};

export type AcceptView = {
  id: string;
  state: "landing" | "landed" | "refused";
  target: string;
  /** The commit on the target, once it has landed. */
  commit: string | null;
  /** Why it was refused, or why landing is taking more than one try. */
  reasons: Reason[];
};

export type TaskView = TaskSummary & {
  /** `team/project`. */
  project: string;
  url: string;
  /** It runs on the sample project's scripted model. */
  scripted: boolean;
  prompt: string;
  branch: string | null;
  /** The branch that an accept lands on. */
  target: string | null;
  base: string | null;
  head: string | null;
  model: string | null;
  effort: Effort | null;
  close_reason: string | null;
  turns: TurnView[];
  /** Oldest first. */
  commits: { sha: string; message: string; author: string; at: string }[];
  /** The caller's feedback that was refused and kept, oldest first. */
  drafts: { id: string; text: string; created_at: string }[];
  /** What its status and the caller's role allow now. */
  actions: TaskAction[];
  /** What stands in the way of an accept, by what Lazy last saw of the origin. */
  accept_blockers: Reason[];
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
};

export type Patch = { patch: string; truncated: boolean };
