import { checkFailed, checkNotRun, targetKeepsMoving } from "@lazy/core/accept/check-reasons";
import { nextInStack } from "@lazy/core/accept/stack";
import { afterStack } from "@lazy/core/accept/warnings";
import type { Reason } from "@lazy/core/errors";
import { isReusable, isSameMerge } from "@lazy/core/evidence/checks";
import type { Check } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { checkSettings, latestCheck, linkToAccept } from "../../runs/read-checks";
import { abandonCheck, awaitedCheck, joinCheck, startCheck } from "./await-check";
import { failAccept, ownFailure } from "./blame-failure";
import { type Base, buildStack, type Member, mergeAccept, waitingBehind } from "./build-stack";
import { type Landing, type Round, refuse } from "./landing";
import { type Ground, stackResults, targetResult } from "./stack-results";

/** How often the target or the settings may change under one accept's checks. */
const MOST_GROUNDS = 5;

/**
 * Takes one step towards landing `lead` and the accepts behind it. Gives those that may land now, in one move of
 * the target: nothing blocks them, and the check has passed on the last one's tree.
 */
export async function checkedStack(engine: Engine, lead: Landing, base: Base): Promise<Member[] | Round> {
  const { projectId, project } = lead.task;
  const isChecked = settingsOf(engine, project).automation.accept_check && !lead.overrides.includes("check");
  const ground = isChecked && { onto: base.tip, settings: await checkSettings(engine, engine.db, projectId) };
  if (ground) {
    const awaited = await awaitedCheck(engine, lead);
    if (awaited.kind === "lost") return refuseWaiters(engine, lead, checkNotRun(awaited.why));
    if (awaited.kind === "running")
      return isOn(awaited.check, ground) ? "checking" : abandonCheck(engine, lead);
  }
  const first = await mergeAccept(engine, lead, base, base.tip);
  if (Array.isArray(first)) return refuse(engine, lead, [lead], ...first);
  if (ground) return stepStack(engine, first, base, ground);
  const { latest, tree } = first;
  if (latest?.endedAt && latest.onto === base.tip && latest.tree === tree)
    await linkToAccept(engine.db, latest, lead.id);
  return [first];
}

async function stepStack(
  engine: Engine,
  first: Member,
  base: Base,
  ground: Ground,
): Promise<Member[] | Round> {
  const lead = first.accept;
  const waiting = await waitingBehind(engine, lead);
  const checkOf = await stackResults(engine, [lead, ...waiting], ground);
  const stack = await buildStack(engine, base, first, waiting, (top) => checkOf(top)?.result === "failed");
  const failure = checkOf(first)?.result === "failed" ? checkOf(first) : null;
  const bare = {
    ...ground,
    commit: base.tip,
    tree: await treeOf(repoOf(engine, lead.task.projectId), base.tip),
  };
  const checks = [failure && (await targetResult(engine, lead, bare)), ...stack.map(checkOf)];
  const step = nextInStack(checks.map((check) => check?.result ?? null));

  if (step.kind === "land") return passed(engine, stack.slice(0, step.size), checks[step.size] as Check);
  if (step.kind === "blame_first") return failAccept(engine, lead, failure as Check, base.tip);
  if (step.kind === "blame_target") {
    const mend = await findMend(engine, base, ground, waiting);
    if (mend) return passed(engine, [mend], mend.latest as Check);
    return blameTarget(engine, lead, waiting, await ownFailure(engine, lead, failure as Check, base.tip));
  }
  if (await keepsMoving(engine, lead, ground))
    return refuse(
      engine,
      lead,
      stack.map(({ accept }) => accept),
      targetKeepsMoving(lead.target),
    );
  if (step.kind === "check") return checkMembers(engine, first, stack.slice(0, step.size), ground);
  return startCheck(engine, lead, [lead], { ...bare, cause: "target" });
}

function checkMembers(engine: Engine, first: Member, members: Member[], ground: Ground): Promise<Round> {
  const { accept: lead, latest } = first;
  const { tree, commit } = members.at(-1) ?? first;
  const merge = { ...ground, tree, commit };
  if (latest && !latest.endedAt && isSameMerge(latest, merge)) return joinCheck(engine, lead, latest);
  if (members.length === 1) return startCheck(engine, lead, [lead], { ...merge, cause: "accept" });
  const accepts = members.map(({ accept }) => accept);
  const stack = accepts.map(({ id, task }) => ({ accept: id, code: task.code }));
  return startCheck(engine, lead, accepts, { ...merge, cause: "stack", stack });
}

/** Records the check that lets these accepts land. */
async function passed({ db }: Engine, members: Member[], check: Check): Promise<Member[]> {
  for (const { accept, warnings } of members) {
    const isStack = check.cause === "stack";
    if (!isStack && check.acceptId !== accept.id) await linkToAccept(db, check, accept.id);
    await db.accept.updateMany({
      where: { id: accept.id, state: "landing" },
      data: { checkId: check.id, ...(isStack && { warnings: afterStack(warnings, check.missing) }) },
    });
  }
  return members;
}

/** An accept that has passed on a target that fails. It goes first, and the others may then pass too. */
async function findMend(
  engine: Engine,
  base: Base,
  ground: Ground,
  waiting: Landing[],
): Promise<Member | null> {
  for (const accept of waiting) {
    const latest = await latestCheck(engine.db, accept.taskId);
    if (latest?.result !== "passed" || !isOn(latest, ground)) continue;
    const member = await mergeAccept(engine, accept, base, base.tip);
    if (Array.isArray(member) || !member.latest) continue;
    if (isReusable(member.latest, { ...ground, tree: member.tree }, engine.now())) return member;
  }
  return null;
}

/** Refuses all that have been checked on it. One that came later may be the mend, and gets its own check. */
async function blameTarget(
  engine: Engine,
  lead: Landing,
  waiting: Landing[],
  output: string,
): Promise<Round> {
  const blame = { kind: "target" } as const;
  await engine.db.check.updateMany({
    where: { acceptId: lead.id, taskId: lead.taskId, result: "failed" },
    data: { blame },
  });
  const checked = [lead, ...waiting.filter(({ checkId }) => checkId)];
  return refuse(engine, lead, checked, checkFailed(lead.target, { output, blame, isSynced: false }));
}

async function keepsMoving({ db }: Engine, lead: Landing, ground: Ground): Promise<boolean> {
  const earlier = await db.check.groupBy({ by: ["onto", "settings"], where: { acceptId: lead.id } });
  return earlier.length >= MOST_GROUNDS && !earlier.some((one) => isOn(one, ground));
}

/** Refuses the accepts that have waited for the same check as `lead`. */
async function refuseWaiters(engine: Engine, lead: Landing, reason: Reason): Promise<Round> {
  const waiters = await engine.db.accept.findMany({ where: { checkId: lead.checkId, state: "landing" } });
  return refuse(engine, lead, waiters, reason);
}

function isOn(check: Pick<Check, "onto" | "settings">, { onto, settings }: Ground): boolean {
  return check.onto === onto && check.settings === settings;
}
