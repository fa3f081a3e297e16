import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { refusalOf } from "@lazy/testkit/api-client";
import { claimByHand, finishedTask, startByHand, takeTurn } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, describe, expect, test } from "vitest";
import { landAccept } from "../features/landing/land-accept";
import { beat } from "../kernel/pulse";
import { reconcile, startControl } from "./start-control";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { engine } = server;
const { tasks } = server.api;

let time = Date.now();
server.setClock(() => new Date(time));

/** Lets seconds go by with the server up. */
async function pass(seconds: number) {
  for (let left = seconds; left > 0; left -= 2) {
    time += 2000;
    await beat(engine, "web");
  }
  await reconcile(engine);
}

describe("a lease", async () => {
  const { project } = await createProject(server);
  const status = async (name) => (await tasks.show.query(name)).status;

  test("lasts while it is renewed; once it lapses the task is interrupted with its saved commits", async () => {
    const { name, run } = await startByHand(server, project);
    await run.commit({ "a.txt": "a\n" }, "Saved in time");
    await run.save();
    await pass(20);
    await run.runner.heartbeat.mutate({ lease: run.lease, usage: [], refused_hosts: [], wait_ms: 0 });
    await pass(20);
    expect(await status(name)).toBe("working");

    await pass(12);
    expect(await tasks.show.query(name)).toMatchObject({
      status: "interrupted",
      ending: "crashed",
      commits: [{ message: "Saved in time" }],
    });
    expect(await refusalOf(run.next())).toMatchObject({ code: "stale_lease" });
  });

  test("does not lapse through the server's own downtime", async () => {
    const { name, run } = await startByHand(server, project);
    const comeBack = await server.goDown();
    time += 600_000;
    await reconcile(engine);
    await comeBack();
    await pass(20);
    expect(await status(name)).toBe("working");
    expect(await run.next()).toBeNull();
  });

  test("that lapses before the agent began goes to another runner, and the first is then refused", async () => {
    await tasks.create.mutate({ project, goal: "Prepare", code: "prepare" });
    await tasks.start.mutate({ project, task: "prepare" });
    const first = await claimByHand(server);
    await pass(32);
    const second = await claimByHand(server);
    expect(second.lease).toEqual({ run_id: first.lease.run_id, attempt: 2 });
    expect(await refusalOf(first.next())).toMatchObject({ code: "stale_lease" });
    await second.next();
    expect(await second.next()).toBeNull();
  });

  test("of a dead runner ends soon after a stop, and the task stays stopped", async () => {
    const { name } = await startByHand(server, project);
    const stopping = tasks.stop.mutate(name);
    await expect.poll(async () => (await tasks.show.query(name)).activity).toBe("stopping");
    await pass(8);
    expect(await stopping).toMatchObject({ status: "blocked", stopped: true, ending: "stopped" });
  });
});

test("a sync that is handed back after its merge is committed asks for a report, and for no more work", async () => {
  const { project, origin } = await createProject(server);
  const name = await finishedTask(server, project, { "both.txt": "task\n" });
  const tip = await commitFiles(origin, { "both.txt": "main\n" });
  await tasks.comment.mutate({ ...name, message: "For later" });
  await tasks.sync.mutate(name);
  const { run } = await takeTurn(server);
  await run.git("fetch", "--quiet", origin, "main");
  await run.git("merge", "--quiet", "--no-edit", "--strategy=ours", tip);
  await run.save();
  await run.next({ kind: "handed_back" });

  const again = await takeTurn(server);
  expect(await again.run.finish()).toBeNull();
  expect(again.step.prompt).toContain("The merge is committed");
  expect(await tasks.show.query(name)).toMatchObject({
    base: tip,
    turns: [{ kind: "work" }, { kind: "sync", ending: "undeclared" }],
    comments: [{ delivered_in_turn: null }],
  });
});

describe("an accept", () => {
  async function askedFor() {
    const { project, origin } = await createProject(server);
    const name = await finishedTask(server, project, { "a.txt": "a\n" });
    const { id } = await tasks.accept.mutate(name);
    const hook = (kind, script) =>
      writeFile(join(origin, ".git/hooks", kind), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const subjects = async () => (await git(origin, "log", "--format=%s")).split("\n");
    return { name, id, origin, hook, subjects };
  }
  const CUT_THE_LINE = "kill -9 $PPID";

  test("that may have landed keeps every turn from starting, and refused feedback is kept", async () => {
    const { name, id, hook } = await askedFor();
    await hook("pre-receive", `rm "$0"; ${CUT_THE_LINE}`);
    await landAccept(engine, id);
    const words = { ...name, feedback: "Wait", question: "Sure?" };
    for (const action of ["unblock", "resume", "ask", "sync"])
      expect([action, (await refusalOf(tasks[action].mutate(words))).code]).toEqual([action, "busy"]);
    await landAccept(engine, id);
    const { status, turns, drafts } = await tasks.show.query(name);
    expect([status, turns.length]).toEqual(["complete", 1]);
    expect(drafts.map(({ text }) => text).sort()).toEqual(["Sure?", "Wait"]);
  });

  test("whose push is cut off pushes that very commit again", async () => {
    const { name, id, origin, hook } = await askedFor();
    await hook("pre-receive", `cut -d' ' -f2 > first-try; ${CUT_THE_LINE}`);
    expect(await landAccept(engine, id)).toHaveProperty("retryInMs");
    expect(await tasks.show.query(name)).toMatchObject({
      status: "merging",
      last_accept: { reasons: [{ code: "origin_unreachable" }] },
    });

    await rm(join(origin, ".git/hooks/pre-receive"));
    await pass(4);
    await landAccept(engine, id);
    expect(`${await git(origin, "rev-parse", "main")}\n`).toBe(
      await readFile(join(origin, ".git/first-try"), "utf8"),
    );
    expect((await tasks.show.query(name)).status).toBe("complete");
  });

  test("that landed unconfirmed is not given up while the origin is away, and does not land twice", async () => {
    const { name, id, origin, hook, subjects } = await askedFor();
    await hook("reference-transaction", `[ "$1" != committed ] || ${CUT_THE_LINE}`);
    await landAccept(engine, id);
    await rm(join(origin, ".git/hooks/reference-transaction"));
    await commitFiles(origin, { "a.txt": null }, "Undo it");

    await rename(origin, `${origin}-away`);
    await landAccept(engine, id);
    expect((await tasks.show.query(name)).status).toBe("merging");
    await rename(`${origin}-away`, origin);
    await landAccept(engine, id);

    expect(await subjects()).toEqual(["Undo it", "Do the work", "First commit"]);
    expect((await tasks.show.query(name)).status).toBe("complete");
  });

  test("makes a new commit when the target has moved past the one that it could not push", async () => {
    const { id, origin, hook, subjects } = await askedFor();
    await hook("pre-receive", `rm "$0"; ${CUT_THE_LINE}`);
    await landAccept(engine, id);
    await commitFiles(origin, { "b.txt": "b\n" }, "Meanwhile");
    await Promise.all([landAccept(engine, id), landAccept(engine, id)]);
    expect(await subjects()).toEqual(["Do the work", "Meanwhile", "First commit"]);
  });

  test("is refused at once if the origin is away before anything was pushed", async () => {
    const { name, id, origin } = await askedFor();
    await rename(origin, `${origin}-away`);
    await landAccept(engine, id);
    expect(await tasks.show.query(name)).toMatchObject({
      status: "blocked",
      last_accept: { reasons: [{ code: "origin_unreachable" }] },
    });
  });

  test("lands even though the queue was emptied", async () => {
    const { name, subjects } = await askedFor();
    const queued = () => engine.db.$queryRaw`SELECT 1 FROM bullmq.job WHERE name = 'accept.land'`;
    await expect
      .poll(async () => (await queued()).length)
      .toBe(await engine.db.outbox.count({ where: { job: "accept.land" } }));
    await engine.db.$executeRaw`DELETE FROM bullmq.job`;

    const control = startControl(engine);
    await pass(6);
    await expect.poll(async () => (await tasks.show.query(name)).status).toBe("complete");
    await expect.poll(() => engine.db.outbox.count({ where: { job: "accept.land" } })).toBe(0);
    await control.stop();
    expect(await subjects()).toEqual(["Do the work", "First commit"]);
  });
});
