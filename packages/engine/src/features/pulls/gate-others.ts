import { unlessExpected } from "@lazy/core/errors";
import type { Gate, ListedPull } from "@lazy/core/forge/facts";
import { claimedCommits, groupGate, NO_TASK, OF_A_TASK } from "@lazy/core/forge/other-gates";
import { LIMITS } from "@lazy/core/limits";
import type { ForgeLink } from "@lazy/db/client";
import type { Forge, MergeGroup } from "@lazy/forge/forge";
import { neighboursOf } from "../../branches/neighbours";
import { unlessRefused, withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import { withNamedLease } from "../../kernel/named-lease";
import type { JobResult } from "../../kernel/outbox";
import { transact } from "../../kernel/transact";
import { enqueueReconcile } from "./enqueue-reconcile";
import { pullLease } from "./pull-context";
import { readClaims } from "./read-claims";

// Where a branch requires Lazy's status, this sets it on people's own pull requests and on merge groups.

const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];

/** `projectIds` are all the projects on the repository. */
type Round = { engine: Engine; forge: Forge; link: ForgeLink; projectIds: string[]; pulls: ListedPull[] };

/** After a failure the next poll tries again, and shows the cause. */
export async function gateOthersJob(engine: Engine, projectId: string): Promise<JobResult> {
  const link = await engine.db.forgeLink.findUnique({ where: { projectId } });
  if (!link) return "done";
  const result = await withForge(engine, link, (forge) => gateOthers(engine, link, forge)).catch(
    unlessExpected,
  );
  return result === "busy" ? { retryInMs: 500 } : "done";
}

/** Listing every open pull request is costly, so it is done only where that may find something to do. */
async function mayNeedGates(engine: Engine, link: ForgeLink, forge: Forge): Promise<boolean> {
  if (!forge.requiresGate) return false;
  if (await engine.db.forgeGate.count({ where: { projectId: link.projectId } })) return true;
  for (const branch of link.protectedBranches) if (await forge.requiresGate(branch)) return true;
  // A branch that no task lands on may require the status too. The same request as last time is free on GitHub.
  // That cursor stands still while Lazy is down, and may have moved on since the last poll.
  const since = new Date(link.issuesReadAt.getTime() - engine.env.forgePollMs - 5 * MINUTE_MS);
  const asked = new Set(link.protectedBranches);
  for (const { number } of await forge.listChangedPulls(since)) {
    const { state, target } = await forge.readPull(number);
    if (state !== "open" || asked.has(target)) continue;
    if (await forge.requiresGate(target)) return true;
    asked.add(target);
  }
  return false;
}

/** Sets what is due, and takes back what no longer is. */
export async function gateOthers(engine: Engine, link: ForgeLink, forge: Forge): Promise<"busy" | "done"> {
  const { requiresGate } = forge;
  if (!requiresGate || !(await mayNeedGates(engine, link, forge))) return "done";
  const neighbours = await neighboursOf(engine.db, link.projectId);
  const projectIds = [link.projectId, ...neighbours.map(({ id }) => id)].sort();
  // The projects share one lease, so that only one of them writes each status.
  const [projectId = link.projectId] = projectIds;
  return withNamedLease(engine, { projectId, target: "forge:gates" }, async () => {
    const round = { engine, forge, link, projectIds, pulls: await forge.listPulls() };
    const gated: string[] = [];
    for (const target of new Set(round.pulls.map((pull) => pull.target)))
      if (await requiresGate(target)) gated.push(target);
    const groups: MergeGroup[] = [];
    for (const target of gated) groups.push(...((await forge.listMergeGroups?.(target)) ?? []));

    for (const group of groups) await gateGroup(round, group);
    await passPulls(round, gated);
    const open = [...round.pulls.map(({ head }) => head), ...groups.map(({ commit }) => commit)];
    const triedAt = { lt: new Date(engine.now().getTime() - HOUR_MS) };
    await engine.db.forgeGate.deleteMany({ where: { ...ofAll(round), commit: { notIn: open }, triedAt } });
    return takeBack(round);
  });
}

const ofAll = ({ projectIds }: Round) => ({ projectId: { in: projectIds } });

async function readClaimed({ engine, projectIds, pulls }: Round, commits: string[]) {
  const claims = await readClaims(engine, projectIds, commits);
  return { claimed: claimedCommits(pulls, claims), gates: claims.gates };
}

/** The row comes first, so that a status is never on the forge without Lazy knowing that it may be. */
async function write(round: Round, commit: string, gate: Gate, isGroup: boolean): Promise<void> {
  const { engine, forge, link } = round;
  const row = { projectId: link.projectId, commit, isGroup, triedAt: engine.now() };
  const where = { ...ofAll(round), commit };
  await engine.db.$transaction([
    engine.db.forgeGate.deleteMany({ where }),
    engine.db.forgeGate.create({ data: row }),
  ]);
  await forge.setGate(commit, { ...gate, url: link.webUrl });
  await engine.db.forgeGate.updateMany({ where, data: { state: gate.state } });
}

async function gateGroup(round: Round, { commit, pulls }: MergeGroup): Promise<void> {
  const { engine, forge } = round;
  const heads = pulls.map(({ head }) => head);
  const { claimed, gates } = await readClaimed(round, heads);
  const gate = groupGate(
    heads.map((head) => (claimed.has(head) ? (gates.get(head) ?? "pending") : "passed")),
  );
  if (await engine.db.forgeGate.count({ where: { ...ofAll(round), commit, state: gate.state } })) return;
  await write(round, commit, gate, true);
  // A queue that heeds only a batch's last group would let those behind it wait until they time out.
  const own = pulls.at(-1);
  if (own && gate.state === "failed") await forge.dequeuePull?.(own.number).catch(unlessRefused);
}

/** What exceeds the allowance of writes is left to later polls. */
async function passPulls(round: Round, gated: string[]): Promise<void> {
  const { engine, pulls } = round;
  const heads = [...new Set(pulls.filter(({ target }) => gated.includes(target)).map(({ head }) => head))];
  if (!heads.length) return;
  const rows = await engine.db.forgeGate.findMany({ where: { ...ofAll(round), isGroup: false } });
  const since = (ms: number) => rows.filter(({ triedAt }) => +triedAt > +engine.now() - ms).length;
  const room = Math.min(LIMITS.gatesPerMinute - since(MINUTE_MS), LIMITS.gatesPerHour - since(HOUR_MS));
  const known = new Map(rows.map((row) => [row.commit, row]));
  const { claimed } = await readClaimed(round, heads);
  // One that the forge keeps refusing goes last, where it holds up no other.
  const lastTry = (head: string) => Number(known.get(head)?.triedAt ?? 0);
  const due = heads
    .filter((head) => !claimed.has(head) && !known.get(head)?.state)
    .sort((one, other) => lastTry(one) - lastTry(other));
  for (const head of due.slice(0, Math.max(room, 0)))
    if (!(await readClaimed(round, [head])).claimed.has(head)) await write(round, head, NO_TASK, false);
}

/** Undoes each pass of a commit that has since become a task's, even while the pass was on its way. */
async function takeBack(round: Round): Promise<"busy" | "done"> {
  const { engine, forge, link } = round;
  const rows = await engine.db.forgeGate.findMany({ where: { ...ofAll(round), isGroup: false } });
  if (!rows.length) return "done";
  const commits = rows.map(({ commit }) => commit);
  const { claimed } = await readClaimed(round, commits);
  for (const commit of commits.filter((one) => claimed.has(one))) {
    await forge.setGate(commit, { ...OF_A_TASK, url: link.webUrl });
    const followed = await engine.db.pullRequest.findMany({
      where: { task: ofAll(round), state: "open", OR: [{ head: commit }, { pushedHead: commit }] },
      select: { id: true, taskId: true, task: { select: { projectId: true } } },
    });
    // A reconcile that is under way may be about to record a status that has just been overwritten.
    for (const { id, taskId, task } of followed) {
      const result = await withNamedLease(engine, pullLease(task.projectId, id), () =>
        transact(engine, async (change) => {
          const where = { id, gate: { startsWith: commit } };
          const { count } = await change.tx.pullRequest.updateMany({ where, data: { gate: null } });
          if (count) await enqueueReconcile(change, taskId);
        }),
      );
      if (result === "busy") return "busy";
    }
    await engine.db.forgeGate.deleteMany({ where: { ...ofAll(round), commit } });
  }
  return "done";
}
