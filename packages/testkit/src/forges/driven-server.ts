import { runJob } from "@lazy/engine/jobs/run-job";
import { engineBench, type Work } from "../engine-bench";
import { startTestServer } from "../test-server";

const POLL_MS = 60_000;

/**
 * A server whose runner, control worker and clock are the test, which therefore knows when all is done.
 * `deliverWebhooks` delivers what the forge has sent, and gives how many that was.
 */
export async function startDrivenServer(deliverWebhooks: () => Promise<number>) {
  const server = await startTestServer({
    control: false,
    env: { LAZY_FORGE_POLL_MS: String(POLL_MS), LAZY_LEASE_MS: "3600000" },
  });
  const { engine } = server;
  const bench = await engineBench(server);

  // Real time does not count, or a slow machine would use up a wait.
  // Each reading ticks, so that writes stay in order.
  let time = Date.now();
  engine.now = () => new Date(++time);

  /** Delivers what the forge has sent and does each job that is due, until neither is left. */
  async function settle(): Promise<void> {
    for (;;) {
      const delivered = await deliverWebhooks();
      const where = { job: { not: "run.notify" }, dueAt: { lte: engine.now() } };
      const due = await engine.db.outbox.findMany({ where, orderBy: { dueAt: "asc" } });
      if (!due.length && !delivered) return;
      for (const { job, id, tries } of due) await runJob(engine, { name: job, outboxId: id, tries });
    }
  }

  async function pass(seconds: number): Promise<void> {
    await settle();
    time += 1000 * seconds;
    await settle();
  }

  /** Does the jobs that a call waits for. */
  async function through<T>(call: Promise<T>): Promise<T> {
    let isDone = false;
    const result = call.finally(() => {
      isDone = true;
    });
    result.catch(() => {});
    while (!isDone) await pass(0.05);
    return result;
  }

  return {
    through,
    /** Gives the accept once it has landed. A refusal is thrown. */
    accept: async ({ project, task, ...more }) => {
      const { tasks } = server.api;
      const { id } = await tasks.accept.mutate({ project, task, ...more });
      return through(tasks.awaitAccept.query({ project, task, accept_id: id }));
    },
    server,
    bench,
    settle,
    pass,
    poll: () => pass(POLL_MS / 1000),

    /** Does the turn that is queued, and all that follows from it. Gives its prompt. */
    async turn(work: Work = async () => {}): Promise<string> {
      const prompt = await bench.turn(work);
      await settle();
      return prompt;
    },

    /** So that the next test meets no run or poll of this one. */
    async reset(): Promise<void> {
      await engine.db.outbox.deleteMany();
      await engine.db.run.updateMany({ data: { state: "ended" } });
      await engine.db.forgeLink.updateMany({ data: { pausedUntil: null } });
      time = Date.now();
    },
  };
}
