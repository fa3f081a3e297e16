// @module-tag long
import { mortalEngine } from "@lazy/testkit/mortal-engine";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { createEngine } from "../../create-engine";
import { reconcile, startControl } from "../../jobs/start-control";
import { fireSchedule } from "./fire-schedule";

const MINUTE = 60_000;
const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { schedules, tasks } = server.api;
const { db } = server.engine;
let time = 0;
const now = () => new Date(time);
server.setClock(now);

/** A control worker with connections of its own, on the test's clock. */
function startWorker() {
  const engine = Object.assign(createEngine(server.env), { now });
  const control = startControl(engine);
  return { engine, stop: () => control.stop().then(() => engine.close()) };
}

async function nightly(from) {
  time = Date.parse(from);
  const { project } = await createProject(server);
  const which = { project, name: "nightly" };
  await schedules.save.mutate({ ...which, cron: "30 2 * * *", timezone: "Europe/Berlin", goal: "Tidy" });
  return {
    ...which,
    id: (await db.schedule.findFirstOrThrow({ where: { project: { slug: project.split("/")[1] } } })).id,
  };
}

test.for([
  {
    season: "spring",
    from: "2027-03-26T12:00:10Z",
    due: ["2027-03-27T01:30", "2027-03-28T01:00", "2027-03-29T00:30", "2027-03-30T00:30", "2027-04-02T00:30"],
  },
  {
    season: "autumn",
    from: "2027-10-29T12:00:10Z",
    due: ["2027-10-30T00:30", "2027-10-31T00:30", "2027-11-01T01:30", "2027-11-02T01:30", "2027-11-05T01:30"],
  },
])(
  "two control workers fire a schedule once each time, across restarts and the change of the clocks in $season",
  async ({ from, due }) => {
    const { project, name, id } = await nightly(from);
    let workers = [startWorker(), startWorker()];
    const restart = async (downMs) => {
      await Promise.all(workers.map((worker) => worker.stop()));
      time += downMs;
      workers = [startWorker(), startWorker()];
    };
    /** Each run's task is closed at once, so a second firing would make a task and not be skipped. */
    async function pass(hours) {
      for (let step = 0; step < 2 * hours; step++) {
        time += 30 * MINUTE;
        const job = await db.outbox.findFirstOrThrow({ where: { subjectId: id } });
        await Promise.all(workers.map(({ engine }) => reconcile(engine)));
        if (job.dueAt > now()) continue;
        // The queue delivers at least once, so each worker gets a copy of its own as well.
        await Promise.all(workers.map(({ engine }) => fireSchedule(engine, id)));
        for (const { code } of await tasks.list.query({ project }))
          await tasks.close.mutate({ project, task: code });
      }
    }

    // The restart falls just after the run on the night of the change: in autumn, inside the repeated hour.
    await pass(37);
    await restart(5 * MINUTE);
    await pass(30);
    // Three nights are missed, and only the queue and the reconciler then wake the workers.
    await restart(72 * 60 * MINUTE);
    await expect.poll(() => tasks.list.query({ project }), { timeout: 20_000 }).toHaveLength(1);
    await tasks.close.mutate({ project, task: (await tasks.list.query({ project }))[0].code });
    await pass(24);
    await Promise.all(workers.map((worker) => worker.stop()));

    const [{ runs }] = await schedules.list.query({ project });
    expect(runs.map((run) => [run.due_at.slice(0, 16), run.outcome]).reverse()).toEqual(
      due.map((at) => [at, "started"]),
    );
    expect(await tasks.list.query({ project, all: true })).toHaveLength(due.length);
    await schedules.delete.mutate({ project, name });
  },
);

test("a worker that is killed at any step of a run leaves it to be made exactly once", async () => {
  const { project, id } = await nightly("2027-06-01T12:00Z");
  for (let dieAt = 0, hasDied = true; hasDied; dieAt++) {
    time += 24 * 60 * MINUTE;
    const mortal = mortalEngine(server.engine, dieAt, async () => {});
    await fireSchedule(mortal.engine, id).catch((error) => expect(error.message).toContain("killed"));
    hasDied = mortal.hasDied();
    await fireSchedule(server.engine, id);

    const made = await tasks.list.query({ project });
    expect(made.map(({ status }) => status)).toEqual(["working"]);
    expect((await schedules.list.query({ project }))[0].runs).toHaveLength(dieAt + 1);
    expect(await db.outbox.count({ where: { subjectId: id } })).toBe(1);
    await tasks.close.mutate({ project, task: made[0].code });
  }
});
