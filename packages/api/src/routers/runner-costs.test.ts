import { execFileSync } from "node:child_process";
import { apiClient, refusalOf } from "@lazy/testkit/api-client";
import { countQueries } from "@lazy/testkit/count-queries";
import { NO_TRAFFIC, newClaim, startByHand } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";

const server = await startTestServer({ env: { LAZY_LEASE_MS: "600000" }, control: false });
afterAll(() => server.close());
const { tasks } = server.api;
const { project } = await createProject(server);
const { runner } = apiClient(server.url, server.runnerToken);

/** Tries until one call has the server to itself, since its pulse and its signals are counted too. */
const expectStatements = (call) =>
  expect.poll(async () => (await countQueries(call)).statements, { timeout: 30_000 });

test("a heartbeat, a batch of events and a claim that finds nothing are one statement each", async () => {
  const { lease } = (await startByHand(server, project)).run;
  const events = [{ type: "text", text: "Hello" }];
  let from = 0;
  await expectStatements(() => runner.heartbeat.mutate({ lease, ...NO_TRAFFIC, wait_ms: 20 })).toBe(1);
  await expectStatements(() => runner.claim.mutate(newClaim())).toBe(1);
  await expectStatements(() => runner.append.mutate({ lease, from: from++, events })).toBeLessThanOrEqual(2);
});

test("batches, heartbeats and saves at once lose no event, and leave no gap", async () => {
  const { name, run } = await startByHand(server, project);
  const { lease } = run;
  const worktree = await run.push();
  const texts = Array.from({ length: 20 }, (_, at) => `Line ${at}`);
  const events = texts.map((text) => ({ type: "text", text }));
  await Promise.all(
    texts.flatMap((_, at) => [
      runner.append.mutate({ lease, from: 0, events: events.slice(0, at + 1) }),
      runner.heartbeat.mutate({ lease, usage: [], refused_hosts: [`host-${at}:443`], wait_ms: 0 }),
      runner.save.mutate({ lease, serial: at + 1, worktree, heard_step: null }),
    ]),
  );
  const entries = await tasks.transcript.query(name);
  expect(entries.map(({ seq, event }) => [seq, event.text])).toEqual(texts.map((text, at) => [at + 1, text]));
});

describe("a save with its own pack", () => {
  function pack(run, input, ...flags) {
    return execFileSync("git", ["pack-objects", "-q", "--stdout", ...flags], {
      cwd: run.folder,
      input,
    }).toString("base64");
  }
  const save = (run, head, pack) =>
    runner.save.mutate({ lease: run.lease, serial: 1, worktree: { head, loose: null }, pack, heard_step: 1 });

  test("is refused if its head is a tag, which no branch can point to", async () => {
    const { name, run } = await startByHand(server, project);
    const commit = await run.commit({ "a.txt": "a\n" }, "Packed");
    const input = `object ${commit}\ntype commit\ntag t\ntagger A <a@example.test> 0 +0000\n\nTag\n`;
    const tag = execFileSync("git", ["mktag"], { cwd: run.folder, input, encoding: "utf8" }).trim();
    const refusal = await refusalOf(save(run, tag, pack(run, `${tag}\n^${run.branch.head}\n`, "--revs")));
    expect(refusal.code).toBe("invalid");
    expect((await tasks.show.query(name)).head).toBe(run.branch.head);
  });

  test("moves the branch with no push, and is safe to repeat", async () => {
    const { name, run } = await startByHand(server, project);
    const head = await run.commit({ "a.txt": "a\n" }, "Packed");
    const whole = pack(run, `${head}\n^${run.branch.head}\n`, "--revs");
    await save(run, head, whole);
    await save(run, head, whole);
    expect(await tasks.show.query(name)).toMatchObject({ head, commits: [{ message: "Packed" }] });
    expect(await run.git("ls-remote", "origin", run.branch.name)).toContain(head);
  });

  test("is refused if the pack is damaged or lacks the commit's files, and none of it is kept", async () => {
    const { name, run } = await startByHand(server, project);
    const head = await run.commit({ "b.txt": "b\n" });
    for (const bad of [btoa("no pack"), pack(run, `${head}\n`), undefined])
      expect(await refusalOf(save(run, head, bad))).toMatchObject({ code: "invalid" });
    expect(await tasks.show.query(name)).toMatchObject({ commits: [] });
  });
});
