import { z } from "zod";

/** Every job, with the queue that carries it and what its `subjectId` names. */
export const JOBS = {
  /** A run waits: a worker with a free slot should claim. */
  "run.ring": { queue: "turns" },
  /** An accept is to be landed. */
  "accept.land": { queue: "control" },
  /** A task is due an automatic turn. */
  "task.wake": { queue: "control" },
  /** A task was halted at a spend limit. It stays owed until there is room, or someone deals with the task. */
  "task.continue": { queue: "control" },
  /** A person's hold on a task's branch may have lapsed. */
  "pairing.lapse": { queue: "control" },
  /** A task has come to rest, and may need someone. */
  "task.announce": { queue: "control" },
  /** A notification is to be mailed or posted. */
  "notification.send": { queue: "control" },
  /** A deleted project's repository is to be removed. */
  "project.erase": { queue: "control" },
  /** A task's refs are to be brought in line with its row. */
  "task.tidy": { queue: "control" },
  /** A project's default branch has moved: its settings are to be read again, its repository compacted. */
  "project.tidy": { queue: "control" },
  /** A project's superseded saves are to be given back. */
  "project.prune": { queue: "control" },
  /** A pull request and its task are to be brought in line with each other. */
  "pull.tend": { queue: "control" },
  /** A project's issues may hold a new request. */
  "forge.issues": { queue: "control" },
  /** A project's forge is to be read for all that no delivery told of. It stays owed while the two are linked. */
  "forge.poll": { queue: "control" },
} as const;

export type JobName = keyof typeof JOBS;
export type QueueName = (typeof JOBS)[JobName]["queue"];

/** A job only points at its outbox row, which holds the truth. */
export const jobSchema = z.object({
  name: z.enum(Object.keys(JOBS) as JobName[]),
  outboxId: z.uuid(),
  /** The row's count of tries when the job was sent. */
  tries: z.number().optional(),
});

export type Job = z.infer<typeof jobSchema>;

/** Redis if there is one, else BullMQ's own tables in PostgreSQL. */
export type Backend = { redisUrl: string } | { databaseUrl: string };
