import { createPostgresBackend, Worker } from "bullmq";
import { postgresConnection, redisConnection } from "./connection";
import { type Backend, type Job, jobSchema, type QueueName } from "./jobs";

export type Consumer = {
  /** Leaves new jobs to other workers. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Does not wait for jobs under way: their outbox rows bring them back. */
  close(): Promise<void>;
};

export type ConsumerOptions = {
  queue: QueueName;
  backend: Backend;
  concurrency: number;
  onError: (error: Error) => void;
};

/** A dead worker's job keeps its id taken until it counts as stalled, so that should be soon. */
const STALLS = { lockDuration: 10_000, stalledInterval: 5000 };

export function consume(options: ConsumerOptions, handle: (job: Job) => Promise<void>): Consumer {
  const { queue, backend, concurrency, onError } = options;
  const run = (job: { data: unknown }): Promise<void> => handle(jobSchema.parse(job.data));
  const settings = { ...STALLS, concurrency, runRetryDelay: 1000 };

  if ("redisUrl" in backend) {
    const connection = redisConnection(backend.redisUrl, "consumer");
    const worker = new Worker(queue, run, { ...settings, connection });
    worker.on("error", onError).on("failed", (_job, error) => onError(error));
    return controls(worker, () => connection.disconnect());
  }
  const connection = postgresConnection(backend.databaseUrl, 3);
  const worker = new Worker(queue, run, { ...settings, connection }, createPostgresBackend);
  worker.on("error", onError).on("failed", (_job, error) => onError(error));
  return controls(worker);
}

function controls(worker: Pick<Worker, "pause" | "resume" | "close">, afterClose?: () => void): Consumer {
  return {
    pause: () => worker.pause(true),
    resume: async () => worker.resume(),
    close: () => worker.close(true).finally(afterClose),
  };
}
