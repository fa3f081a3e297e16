import { createPostgresBackend, Queue } from "bullmq";
import { postgresConnection, redisConnection } from "./connection";
import { type Backend, JOBS, type Job, type QueueName } from "./jobs";

export type Producer = {
  /** Does nothing while the same try of the same job is still in the queue, delayed or not as this one is. */
  enqueue(job: Job, when: { delayMs: number }): Promise<void>;
  close(): Promise<void>;
};

export function createProducer(backend: Backend, onError: (error: Error) => void): Producer {
  const queues = new Map<QueueName, ReturnType<typeof open>>();
  let isClosed = false;

  function open(name: QueueName) {
    if ("redisUrl" in backend) {
      const connection = redisConnection(backend.redisUrl, "producer");
      const queue = new Queue(name, { connection }).on("error", onError);
      return {
        add: queue.add.bind(queue),
        close: () => queue.close().finally(() => connection.disconnect()),
      };
    }
    const connection = postgresConnection(backend.databaseUrl, 2);
    const queue = new Queue(name, { connection }, createPostgresBackend).on("error", onError);
    return { add: queue.add.bind(queue), close: () => queue.close() };
  }

  return {
    async enqueue(job, { delayMs }) {
      // A job that outlasts its worker's shutdown would open a connection that nobody closes.
      if (isClosed) throw new Error("The queue has been closed.");
      const name = JOBS[job.name].queue;
      const queue = queues.get(name) ?? open(name);
      queues.set(name, queue);
      try {
        // A delayed copy must not hold back one that is due, since the caller's clock decides, not the queue's.
        const jobId = `${job.outboxId}-${job.tries}${delayMs > 0 ? "-delayed" : ""}`;
        await queue.add(job.name, job, { jobId, delay: delayMs, removeOnComplete: true, removeOnFail: true });
      } catch (error) {
        // BullMQ remembers a failed first connection for good, so the next job gets a new one.
        if (queues.get(name) === queue) {
          queues.delete(name);
          queue.close().catch(onError);
        }
        throw error;
      }
    },

    async close() {
      isClosed = true;
      await Promise.allSettled([...queues.values()].map((queue) => queue.close()));
    },
  };
}
