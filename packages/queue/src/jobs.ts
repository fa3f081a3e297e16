import { z } from "zod";

/** Every job, with its queue. The names are stored in outbox rows. */
export const JOBS = {
  /** Tells a worker with a free slot to claim a queued run. */
  "run.notify": { queue: "turns" },
  /** Lands an accept. */
  "accept.land": { queue: "control" },
  /** Follows a task's check to its end, and starts the one that its turn waits for. */
  "task.check": { queue: "control" },
  /** Starts a task's automatic turn. */
  "task.wake": { queue: "control" },
  /** Resumes a task that a spend limit halted. Repeats until there is room, or someone deals with the task. */
  "task.continue": { queue: "control" },
  /** Ends a person's hold on a task's branch, if it has expired. */
  "pairing.lapse": { queue: "control" },
  /** Notifies people of a task that has stopped and may need them. */
  "task.announce": { queue: "control" },
  /** Mails or posts a notification. */
  "notification.send": { queue: "control" },
  /** Removes a deleted project's repository. */
  "project.erase": { queue: "control" },
  /** Updates a task's refs to match its row. */
  "task.tidy": { queue: "control" },
  /** Rereads a project's settings and compacts its repository, after its default branch has moved. */
  "project.tidy": { queue: "control" },
  /** Removes a project's superseded saves. */
  "project.prune": { queue: "control" },
  /** Removes a project's uploads that were never sent, or that nothing holds any more. */
  "uploads.sweep": { queue: "control" },
  /** Makes the run of a schedule that is due, and enqueues the next. */
  "schedule.fire": { queue: "control" },
  /** Reconciles a pull request with its task. */
  "pull.reconcile": { queue: "control" },
  /** Merges what people have pushed to a project's adopted branches, and looks for their pull requests. */
  "adopted.follow": { queue: "control" },
  /** Completes the tasks whose branches people have merged on an origin with no forge. Repeats while any waits. */
  "submitted.follow": { queue: "control" },
  /** Looks for new requests in a project's issues and pull requests. */
  "forge.issues": { queue: "control" },
  /** Sets Lazy's status, where it is required, on merge groups and on pull requests that are no task's. */
  "forge.gates": { queue: "control" },
  /** Polls a project's forge for changes that no webhook reported. Repeats while the two are linked. */
  "forge.poll": { queue: "control" },
  /** Asks the sign-on provider about a person again. Repeats while they are linked. */
  "signOn.recheck": { queue: "control" },
} as const;

export type JobName = keyof typeof JOBS;
export type QueueName = (typeof JOBS)[JobName]["queue"];

/** A job only points at its outbox row, which holds its data and state. */
export const jobSchema = z.object({
  name: z.enum(Object.keys(JOBS) as JobName[]),
  outboxId: z.uuid(),
  /** The row's count of tries when the job was sent. */
  tries: z.number(),
});

export type Job = z.infer<typeof jobSchema>;

/** Redis if there is one, else BullMQ's own tables in PostgreSQL. */
export type Backend = { redisUrl: string } | { databaseUrl: string };
