import type { UploadView } from "../attachments/views";
import type { ReviewChange } from "../review/choices";
import type { Effort } from "../settings/agents";
import type { TaskSummary, TaskType } from "../tasks/views";

/** What each of a schedule's tasks is created with. */
export type ScheduledTask = ReviewChange & {
  goal: string;
  prompt: string;
  type: TaskType;
  tags: string[];
  /** What its code begins with, if not the schedule's name. */
  code?: string | undefined;
  /** The branch that it starts from and lands on. */
  parent?: string | undefined;
  plan?: boolean | undefined;
  agent?: string | undefined;
  model?: string | undefined;
  effort?: Effort | undefined;
  runner?: string | undefined;
};

export type ScheduleRunView = {
  outcome: "started" | "skipped" | "failed";
  /** When it was due; null for a run by hand. */
  due_at: string | null;
  at: string;
  /** Why it made no task, and how many runs in a row made none for that reason. */
  reason: string | null;
  times: number;
  task: TaskSummary | null;
  /** Its task changed nothing and raised nothing, and closed itself. */
  quiet: boolean;
};

export type ScheduleView = {
  name: string;
  /** `team/project`. */
  project: string;
  url: string;
  cron: string;
  /** The cron expression in English. */
  when: string;
  timezone: string;
  /** The email address of the person whose start each run is. */
  owner: string;
  owner_name: string;
  paused: boolean;
  /** The next few times, of which the first may be overdue. Empty while it is paused. */
  next_runs: string[];
  /** Why it does not run, if nobody meant that. */
  problem: string | null;
  task: ScheduledTask;
  /** The files that each task is given. */
  attachments: UploadView[];
  /** Newest first. */
  runs: ScheduleRunView[];
  version: number;
};
