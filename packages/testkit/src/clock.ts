import { runJob } from "@lazy/engine/jobs/run-job";
import { beat } from "@lazy/engine/kernel/pulse";
import { expireLeases } from "@lazy/engine/runs/expire-leases";
import type { TestServer } from "./test-server";

/** Takes over the time of a server that has no control worker, and does that worker's part when told to. */
export function takeClock({ engine, setClock }: TestServer) {
  let time = Date.now();
  setClock(() => new Date(time));
  return {
    now: () => time,

    /** Lets seconds go by with the server up, then expires leases and does the wakes that are due. */
    async pass(seconds: number): Promise<void> {
      time += 1000 * seconds;
      await beat(engine, "web");
      await engine.db.pulse.updateMany({ data: { upSince: new Date(0) } });
      await expireLeases(engine);
      const due = await engine.db.outbox.findMany({
        where: { job: "task.wake", dueAt: { lte: engine.now() } },
        orderBy: { dueAt: "asc" },
      });
      for (const { id, tries } of due) await runJob(engine, { name: "task.wake", outboxId: id, tries });
    },
  };
}
