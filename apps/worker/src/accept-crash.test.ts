// @module-tag long
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { acceptTask } from "@lazy/engine/features/accept/accept-task";
import { repoOf } from "@lazy/engine/kernel/places";
import { committing, engineBench } from "@lazy/testkit/engine-bench";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent, commitFiles, git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { build } from "esbuild";
import { afterAll, expect, onTestFinished, test } from "vitest";

/** Each accept that halts in a transaction keeps one of the worker's ten connections. */
const AT_ONCE = 9;

const { PATH, LAZY_TEST_EVERY_STEP } = process.env;

const server = await startTestServer({ control: false });
const { engine } = server;
const { db } = engine;
const bench = await engineBench(server);

// Inside node_modules, so that the bundle finds the libraries.
const cache = join(import.meta.dirname, "../../../node_modules/.cache");
await mkdir(cache, { recursive: true });
const folder = await mkdtemp(join(cache, "halting-"));
afterAll(() => Promise.all([server.close(), rm(folder, { recursive: true })]));
const inTestkit = (name) => fileURLToPath(import.meta.resolve(`@lazy/testkit/${name}`));
function setup(bundler) {
  // npm keeps nodemailer beside the engine, out of this folder's reach.
  bundler.onResolve({ filter: /^[^./]/ }, ({ path }) =>
    /^(@lazy\/|nodemailer)/.test(path) ? null : { path, external: true },
  );
  bundler.onResolve({ filter: /^\.\/(shell-pool|run-job)$/ }, ({ importer }) =>
    /(run-git|take-jobs)\.ts$/.test(importer) ? { path: inTestkit("halting-steps") } : null,
  );
}
await build({
  entryPoints: [inTestkit("halting-control")],
  outfile: join(folder, "main.mjs"),
  bundle: true,
  format: "esm",
  platform: "node",
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  plugins: [{ name: "counted-git", setup }],
});

function startWorker(accepts) {
  const halts = accepts.map(({ subjects, before }) => ({ subjects, before }));
  const child = spawn(process.execPath, [join(folder, "main.mjs")], {
    env: { PATH, LAZY_TEST_EVERY_STEP, ...server.env, LAZY_LEASE_MS: "3000", HALTS: JSON.stringify(halts) },
    stdio: ["pipe", "pipe", "inherit"],
  });
  createInterface(child.stdout).on("line", (line) => {
    const { subject, step } = JSON.parse(line);
    if (step) accepts.find(({ id }) => id === subject).steps.push(step);
    else console.error(line);
  });
  const closed = once(child, "close");
  const kill = async () => {
    child.kill("SIGKILL");
    await closed;
  };
  onTestFinished(kill);
  return kill;
}

/** A task that is ready to land, on an origin that has moved since, or in a parent. */
async function prepare(kind, { settings = "", inParent = false } = {}) {
  const { project, origin } = await createProject(server, { "lazy.toml": commandAgent("true") + settings });
  if (inParent) await bench.start(project, committing({ "parent.txt": "p" }), { code: "parent" });
  const fields = { code: "work", parent: inParent ? "parent" : undefined };
  await bench.start(project, committing({ "work.txt": "w" }), fields);
  if (!settings && !inParent) await commitFiles(origin, { "moved.txt": "m" });
  const { tasks, ...row } = await db.project.findFirstOrThrow({
    where: { origin },
    include: { tasks: { include: { branch: true }, orderBy: { createdAt: "asc" } } },
  });
  const tip = inParent ? tasks[0].branch.head : await git(origin, "rev-parse", "main");
  return { kind, row, tasks, tip, inParent };
}

/** Asks for the accept in a copy of the project, which costs far less than running its turns again. */
async function askInCopy({ original, before }) {
  const { row, tasks } = original;
  const projectId = randomUUID();
  const origin = join(server.scratch, projectId);
  const repo = repoOf(engine, projectId);
  await cp(row.origin, origin, { recursive: true });
  await cp(repoOf(engine, row.id), repo, { recursive: true });
  await db.project.create({ data: { ...row, id: projectId, slug: projectId, origin } });
  const ids = [];
  for (const { id: _, branch, ...task } of tasks) {
    ids.unshift((await db.task.create({ data: { ...task, projectId, parentId: ids[0] } })).id);
    await db.branch.create({ data: { ...branch, taskId: ids[0], projectId, syncing: undefined } });
  }
  const { id } = await acceptTask(engine, bench.person, { project: `default/${projectId}`, task: "work" });
  return { original, id, origin, repo, projectId, subjects: [id, projectId, ...ids], before, steps: [] };
}

/** Waits until each accept has halted or owes no job, and meanwhile passes their checks. */
async function untilIdle(accepts) {
  const busy = async () => {
    await bench.claim();
    const owed = new Set((await db.outbox.findMany()).map(({ subjectId }) => subjectId));
    return accepts.filter(
      ({ subjects, steps, before }) => !steps.includes(before) && subjects.some((id) => owed.has(id)),
    ).length;
  };
  await expect.poll(busy, { interval: 250, timeout: 600_000 }).toBe(0);
}

/** Asks for these accepts, lets a new worker take each as far as it may, and kills that worker. */
async function runAndKill(plans) {
  const accepts = [];
  for (const plan of plans) accepts.push(await askInCopy(plan));
  const kill = startWorker(accepts);
  await untilIdle(accepts);
  await kill();
  return accepts;
}

test("whichever step of an accept its worker is killed at, the next worker leaves one commit and a complete task", async () => {
  const originals = [
    await prepare("origin"),
    await prepare("check", { settings: '[automation]\naccept_check = "true"\n' }),
    await prepare("parent", { inParent: true }),
  ];
  // An accept that runs to its end shows which steps there are.
  const all = await runAndKill(originals.map((original) => ({ original })));
  const plans = all.flatMap(({ original, steps }) => steps.map((before) => ({ original, before })));
  while (plans.length) all.push(...(await runAndKill(plans.splice(0, AT_ONCE))));

  startWorker([]);
  await untilIdle(all.map(({ subjects }) => ({ subjects, steps: [] })));

  for (const { original, id, origin, repo, projectId, before } of all) {
    const where = `${original.kind}, killed before ${before}`;
    const { task, state, commit } = await db.accept.findUniqueOrThrow({
      where: { id },
      include: {
        task: {
          include: { parent: { include: { branch: true } }, history: { where: { kind: "accepted" } } },
        },
      },
    });
    expect([state, task.status, task.history.length], where).toEqual(["landed", "complete", 1]);
    const log = ["log", "--format=%H", "--name-only", `${original.tip}..${task.target}`];
    expect(await git(original.inParent ? repo : origin, ...log), where).toBe(`${commit}\n\nwork.txt`);
    if (original.inParent) expect(task.parent.branch.head, where).toBe(commit);
    else expect(await readFile(join(origin, "work.txt"), "utf8"), where).toBe("w");
    expect(await db.targetLease.count({ where: { projectId, expiresAt: { gt: new Date() } } }), where).toBe(
      0,
    );
  }
  const haltsOf = (kind) =>
    all.flatMap(({ original, steps, before }) =>
      original.kind === kind && steps.includes(before) ? before : [],
    );
  const always = ["COMMIT 1", "git update-ref 1", "TargetLease.deleteMany 1", "Outbox.deleteMany 1"];
  expect(haltsOf("origin")).toEqual(
    expect.arrayContaining([...always, "enqueue 1", "git fetch 1", "git push 1"]),
  );
  expect(haltsOf("check")).toEqual(
    expect.arrayContaining([...always, "enqueue 1", "COMMIT 2", "git push 1"]),
  );
  expect(haltsOf("parent")).toEqual(expect.arrayContaining(always));
}, 1_500_000);
