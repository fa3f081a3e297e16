// @module-tag long
import { landingBench, passes } from "@lazy/testkit/landing-bench";
import { mortalEngine } from "@lazy/testkit/mortal-engine";
import { commitFiles } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";

// Random stacks against the real engine, database and git. The worker dies at its first step, then at its second,
// and so on, and begins at the first again whenever it has changed something. So it dies at every step.

const SEEDS = Number(process.env.LAZY_TEST_SEEDS ?? 6);

const server = await startTestServer({ control: false, env: { LAZY_LEASE_MS: "600000" } });
afterAll(() => server.close());
const { api, engine } = server;
const { db } = engine;
const openQueue = await landingBench(server);

const world = fc.record({
  members: fc
    .record({ good: fc.integer({ min: 1, max: 4 }), bad: fc.nat(2), pairs: fc.nat(1) })
    .chain(({ good, bad, pairs }) => {
      const some = (count, ...kinds) =>
        Array.from({ length: count }).flatMap((_, at) => kinds.map((kind) => `${kind}-${at}`));
      const codes = [...some(good, "good"), ...some(bad, "bad"), ...some(pairs, "left", "right")];
      return fc.shuffledSubarray(codes, { minLength: codes.length });
    }),
  /** After how many changes the last task joins, someone pushes to the target, and a task is withdrawn. */
  joinsAt: fc.nat(4),
  movesAt: fc.option(fc.nat(8), { freq: 2 }),
  leavesAt: fc.option(fc.nat(8), { freq: 2 }),
  leavesAtStep: fc.nat(2),
  leaver: fc.nat(),
});

async function play({ members, joinsAt, movesAt, leavesAt, leavesAtStep, leaver }, inParent, seen) {
  const queue = await openQueue(members, { inParent });
  const tips = new Set([await queue.tip()]);
  const unchecked = new Set(tips);
  const where = { task: { projectId: queue.projectId } };
  const state = async () =>
    JSON.stringify([
      await queue.tip(),
      await db.accept.findMany({
        where,
        omit: { serial: true, reasons: true, pushes: true },
        orderBy: { id: "asc" },
      }),
      await db.check.findMany({ where, select: { cause: true, blame: true }, orderBy: { serial: "asc" } }),
    ]);
  const late = members.length > 1 ? members.slice(-1) : [];
  await queue.accept(members.filter((code) => !late.includes(code)));
  let [left, mayLeave] = [null, leavesAt !== null];
  async function leave() {
    mayLeave = false;
    const name = queue.named(members[leaver % members.length]);
    if ((await queue.show(name.task)).actions.includes("withdraw"))
      left = (await api.tasks.withdraw.mutate(name)).code;
  }
  const theirs = { theirs: "t\n" };
  async function moveTarget() {
    if (inParent) await queue.resume(queue.named("parent"), ({ folder }) => commitFiles(folder, theirs));
    else await commitFiles(queue.origin, theirs);
    unchecked.add(await queue.tip());
  }

  for (let [changes, dieAt] = [0, 0]; late.length || (await queue.jobs()).length; ) {
    const before = await state();
    const worker = mortalEngine(engine, dieAt, async (step) => {
      tips.add(await queue.tip());
      // In the middle of a round that goes on, so that the worker meets it at one of its writes.
      if (mayLeave && changes >= leavesAt && step === leavesAtStep && step < dieAt) await leave();
    });
    await queue.work(worker.engine).catch((error) => expect(worker.hasDied(), error.stack).toBe(true));
    tips.add(await queue.tip());
    seen.deaths += Number(worker.hasDied());
    await db.targetLease.deleteMany();
    if (worker.hasDied() && before === (await state())) {
      dieAt++;
      continue;
    }
    dieAt = 0;
    expect(changes).toBeLessThan(500);
    if (late.length && changes >= joinsAt) await queue.accept(late.splice(0));
    await queue.check();
    if (changes++ === movesAt) await moveTarget();
  }

  for (const tip of [...tips].filter((one) => !unchecked.has(one))) {
    const paths = await queue.pathsAt(tip);
    expect(passes(paths), `the tip with ${paths}`).toBe(true);
    const work = paths.filter((path) => members.includes(path) || path === "theirs");
    expect(queue.checked, "a tip that no check saw").toContainEqual(work);
  }
  // In the order of the queue, each task lands if the check passes with it.
  const due = [];
  for (const code of members) if (code !== left && passes([...due, code])) due.push(code);
  expect((await queue.landed()).filter((path) => path !== "theirs")).toEqual(due);
  for (const code of members) {
    const { status, evidence, last_accept } = await queue.show(code);
    expect(status, code).toBe(due.includes(code) ? "complete" : "blocked");
    if (code === left) seen.withdrawn++;
    else if (due.includes(code)) expect(evidence.check.state).toBe("passed");
    else {
      const kind = code.startsWith("bad") ? "bad" : "pairs";
      const sibling = code.replace(/left|right/, (side) => (side === "left" ? "right" : "left"));
      expect(last_accept.reasons[0].code).toBe("check_failed");
      expect(evidence.check.blame).toEqual(kind === "bad" ? null : { kind: "together", with: [sibling] });
      seen[kind]++;
    }
  }
  expect(await db.check.count({ where: { ...where, endedAt: null } })).toBe(0);
  seen.landed += due.length;
}

test(
  "through bad members, pairs that fail together, moves, withdrawals and a kill at every step, each good task lands once and every tip has passed",
  async () => {
    const seen = { landed: 0, bad: 0, pairs: 0, withdrawn: 0, deaths: 0 };
    for (let seed = 1; seed <= SEEDS; seed++) {
      const [plan] = fc.sample(world, { seed, numRuns: 1, unbiased: true });
      await play(plan, seed % 2 === 0, seen).catch((cause) => {
        throw new Error(`Seed ${seed}: ${JSON.stringify(plan)}`, { cause });
      });
    }
    if (process.env.LAZY_TEST_SEEDS) console.log(seen);
    for (const [kind, count] of Object.entries(seen)) expect(count, kind).toBeGreaterThan(0);
  },
  SEEDS * 300_000,
);
