import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { acceptAtOnce } from "@lazy/testkit/server-loads";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";
import { runJob } from "../../jobs/run-job";
import { startControl } from "../../jobs/start-control";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { api, engine } = server;
const bench = await engineBench(server);

/** Accepts this many tasks of one project, one after another. */
async function queueOf(size: number, files = {}) {
  const { project, origin } = await createProject(server, files);
  const names = [];
  for (let at = 0; at < size; at++) names.push(await bench.start(project, committing({ [at]: "done\n" })));
  const ids = [];
  for (const name of names) ids.push((await api.tasks.accept.mutate(name)).id);
  const jobs = () =>
    engine.db.outbox.findMany({ where: { subjectId: { in: ids } }, orderBy: { dueAt: "asc" } });
  return {
    origin,
    names,
    /**
     * Runs each pending job once, and returns the queue positions of the accepts that have a job afterwards.
     */
    async round() {
      for (const { id, tries } of (await jobs()).reverse())
        await runJob(engine, { name: "accept.land", outboxId: id, tries });
      return [...new Set((await jobs()).map(({ subjectId }) => ids.indexOf(subjectId)))].sort();
    },
    jobs,
    statuses: () => Promise.all(names.map(async (name) => (await api.tasks.show.query(name)).status)),
  };
}

test("accepts that wait have no job, land with the first, and waiting for a check is no failed try", async () => {
  const queue = await queueOf(3, {
    "lazy.toml": `automation.accept_check = "true"\n${commandAgent("true")}`,
  });
  for (const _ of [1, 2, 3]) expect(await queue.round()).toEqual([0]);
  expect(await queue.jobs()).toMatchObject([{ failures: 0, problem: null }]);
  await bench.claim();
  expect(await queue.round()).toEqual([]);
  expect(await queue.statuses()).toEqual(["complete", "complete", "complete"]);
});

test("where nothing is checked, each accept wakes the next", async () => {
  const queue = await queueOf(2);
  for (const next of [[1], []]) expect(await queue.round()).toEqual(next);
  expect(await queue.statuses()).toEqual(["complete", "complete"]);
});

test("an accept whose push is in doubt does not keep the next waiting for an answer", async () => {
  const queue = await queueOf(2);
  await writeFile(join(queue.origin, ".git/hooks/pre-receive"), '#!/bin/sh\nrm "$0"; kill -9 $PPID\n', {
    mode: 0o755,
  });
  expect(await queue.round()).toEqual([0, 1]);
  await rename(queue.origin, `${queue.origin}-away`);
  await queue.round();
  expect(await queue.statuses()).toEqual(["merging", "blocked"]);
  await rename(`${queue.origin}-away`, queue.origin);
  expect(await queue.round()).toEqual([]);
});

test("an accept that another copy of its job has just begun is not left without a job", async () => {
  const queue = await queueOf(1);
  const [{ id, tries, subjectId }] = await queue.jobs();
  async function findUnique({ args, query }) {
    const found = await query(args);
    await engine.db.accept.updateMany({
      where: { id: subjectId, begunAt: null },
      data: { begunAt: new Date() },
    });
    return found;
  }
  const db = engine.db.$extends({ query: { accept: { findUnique } } });
  await runJob({ ...engine, db }, { name: "accept.land", outboxId: id, tries });
  expect(await queue.statuses()).toEqual(["complete"]);
});

test("an accept that is withdrawn just as its job begins still wakes the next", async () => {
  const queue = await queueOf(2);
  const [first, second] = await queue.jobs();
  await runJob(engine, { name: "accept.land", outboxId: second.id, tries: 0 });
  async function findUnique({ args, query }) {
    const found = await query(args);
    await api.tasks.withdraw.mutate(queue.names[0]);
    return found;
  }
  const db = engine.db.$extends({ query: { accept: { findUnique } } });
  await runJob({ ...engine, db }, { name: "accept.land", outboxId: first.id, tries: 0 });
  while ((await queue.round()).length);
  expect(await queue.statuses()).toEqual(["blocked", "complete"]);
});

test("ten accepts at once all land, and each costs no more statements than one of two", {
  tags: "long",
}, async () => {
  const control = startControl(engine);
  const [few, many] = [await acceptAtOnce(server, 2), await acceptAtOnce(server, 10)];
  await control.stop();
  expect(new Set(many.landed).size).toBe(10);
  expect(many.landed).toHaveLength(10);
  expect(many.statements / 10).toBeLessThan((1.3 * few.statements) / 2);
});
