import { checkNotRun, targetKeepsMoving } from "@lazy/core/accept/check-reasons";
import { nextInStack, type Stacked } from "@lazy/core/accept/stack";
import { afterStack } from "@lazy/core/accept/warnings";
import type { Reason } from "@lazy/core/errors";
import { isReusable, isSameMerge } from "@lazy/core/evidence/checks";
import type { Check } from "@lazy/db/client";
import { treeOf } from "@lazy/git/commits";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { checkSettings, latestCheck, linkToAccept } from "../../runs/read-checks";
import { squashCommit } from "../accept/squash-commit";
import { abandonCheck, awaitedCheck, joinCheck, queueAcceptCheck } from "./accept-checks";
import { blameTarget, failAccept } from "./blame-failure";
import { type Base, buildStack, type Member, mergeAccept, waitingBehind } from "./build-stack";
import { type Landing, type Round, refuse } from "./landing";
import { type Baseline, stackResults, targetResult } from "./stack-results";

/** How often the target or the settings may change under one accept's checks. */
const MOST_BASELINES = 5;

/**
 * Takes one step towards landing `lead` and the accepts behind it. Gives those that may land now, in one move of
 * the target: nothing blocks them, and the check has passed on the last one's tree.
 */
export async function checkedStack(engine: Engine, lead: Landing, base: Base): Promise<Member[] | Round> {
  const { projectId, project } = lead.task;
  const isChecked = settingsOf(engine, project).automation.accept_check && !lead.overrides.includes("check");
  const baseline = isChecked && {
    onto: base.tip,
    settings: await checkSettings(engine, engine.db, projectId),
  };
  if (baseline) {
    const awaited = await awaitedCheck(engine, lead);
    if (awaited.kind === "lost") return refuseWaiters(engine, lead, checkNotRun(awaited.why));
    if (awaited.kind === "running")
      return isOn(awaited.check, baseline) ? "checking" : abandonCheck(engine, lead);
  }
  const first = await mergeAccept(engine, lead, base, base.tip);
  if (Array.isArray(first)) return refuse(engine, lead, [lead], ...first);
  if (baseline) return stepStack(engine, first, base, baseline);
  const { latest, tree } = first;
  if (latest?.endedAt && latest.onto === base.tip && latest.tree === tree)
    await linkToAccept(engine.db, latest, lead.id);
  return [first];
}

async function stepStack(
  engine: Engine,
  first: Member,
  base: Base,
  baseline: Baseline,
): Promise<Member[] | Round> {
  const lead = first.accept;
  const waiting = await waitingBehind(engine, lead);
  const checkOf = await stackResults(engine, [lead, ...waiting], baseline);
  const stack = await buildStack(engine, base, first, waiting, (top) => checkOf(top) !== null);
  const step = nextInStack(stack.map(checkOf));
  if (step.kind === "land") return passed(engine, stack.slice(0, step.size), step.pass);
  if (step.kind === "check") return checkMembers(engine, first, stack.slice(0, step.size), baseline);

  const tree = await treeOf(repoOf(engine, lead.task.projectId), base.tip);
  const target = await targetResult(engine, lead, { ...baseline, tree });
  if (!target)
    return queueAcceptCheck(engine, lead, [lead], { ...baseline, tree, commit: base.tip, cause: "target" });
  if (target.result === "passed") return failAccept(engine, lead, step.failure, base.tip);
  return (
    (await landFix(engine, base, baseline, waiting)) ??
    blameTarget(engine, lead, waiting, step.failure, base.tip)
  );
}

async function checkMembers(
  engine: Engine,
  first: Member,
  members: Member[],
  baseline: Baseline,
): Promise<Round> {
  const { accept: lead, latest } = first;
  const accepts = members.map(({ accept }) => accept);
  const outrun = await outrunByTarget(engine, lead, accepts, baseline);
  if (outrun.length) return refuse(engine, lead, outrun, targetKeepsMoving(lead.target));
  const { accept: top, tree, commit } = members.at(-1) ?? first;
  const merge = { ...baseline, tree, commit };
  if (latest && !latest.endedAt && isSameMerge(latest, merge)) return joinCheck(engine, lead, latest);
  if (top === lead) return queueAcceptCheck(engine, lead, accepts, { ...merge, cause: "accept" });
  // As in a single accept, `HEAD^` is the target's tip, so a check of what has changed covers the whole stack.
  const whole = await squashCommit(engine, top.task, {
    tree,
    onto: baseline.onto,
    merged: commit,
    message: top.message,
  });
  const stack = accepts.map(({ id, task }) => ({ accept: id, code: task.code }));
  return queueAcceptCheck(engine, lead, accepts, { ...merge, commit: whole, cause: "stack", stack });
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

/** An accept that has passed on a target that fails goes first, and the others may then pass too. */
async function landFix(
  engine: Engine,
  base: Base,
  baseline: Baseline,
  waiting: Landing[],
): Promise<Member[] | null> {
  for (const accept of waiting) {
    const latest = await latestCheck(engine.db, accept.taskId);
    if (latest?.result !== "passed" || !isOn(latest, baseline)) continue;
    const member = await mergeAccept(engine, accept, base, base.tip);
    if (!Array.isArray(member) && isReusable(latest, { ...baseline, tree: member.tree }, engine.now()))
      return passed(engine, [member], latest);
  }
  return null;
}

/** Those of `accepts` to give up on, because no check of theirs has kept its baseline. */
async function outrunByTarget(
  { db }: Engine,
  lead: Landing,
  accepts: Landing[],
  baseline: Baseline,
): Promise<Landing[]> {
  const earlier = await db.check.findMany({
    where: { acceptId: lead.id },
    select: { onto: true, settings: true, stack: true },
  });
  const baselines = new Set(earlier.map(({ onto, settings }) => `${onto} ${settings}`));
  if (baselines.size < MOST_BASELINES || earlier.some((one) => isOn(one, baseline))) return [];
  const checked = new Set(earlier.flatMap(({ stack }) => (stack as Stacked[]).map(({ accept }) => accept)));
  return accepts.filter((one) => one === lead || checked.has(one.id));
}

/** Refuses the accepts that have waited for the same check as `lead`. */
async function refuseWaiters(engine: Engine, lead: Landing, reason: Reason): Promise<Round> {
  const waiters = await engine.db.accept.findMany({ where: { checkId: lead.checkId, state: "landing" } });
  return refuse(engine, lead, waiters, reason);
}

function isOn(check: Pick<Check, "onto" | "settings">, { onto, settings }: Baseline): boolean {
  return check.onto === onto && check.settings === settings;
}
