import { isDeepStrictEqual } from "node:util";
import { UNSYNCED } from "@lazy/core/accept/origin-reasons";
import type { Reason } from "@lazy/core/errors";
import type { Blame } from "@lazy/core/evidence/checks";
import { LIMITS } from "@lazy/core/limits";
import { branchOf } from "../../branches/branch-of";
import type { OpenOrigin } from "../../branches/origin/origin";
import { unsyncedCopy } from "../../branches/plan-sync";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { WholeCheck } from "../../runs/read-checks";
import { missingObjects } from "../accept/ask-origin";
import { evaluateAccept } from "../accept/evaluate-accept";
import { IN_ORDER, queueOf } from "../accept/queue-order";
import { squashCommit } from "../accept/squash-commit";
import { type Landing, refuse, WITH_TASK } from "./landing";

/** The target's tip, and the origin if it answers. */
export type Base = { tip: string; origin: OpenOrigin | null };

/** An accept that nothing blocks, merged with those below it into a commit that is checked and thrown away. */
export type Member = {
  accept: Landing;
  tree: string;
  commit: string;
  warnings: Reason[];
  /** The task's own latest check. */
  latest: WholeCheck | null;
  changesSettings: boolean;
};

/** Merges an accept with `onto`, or says what blocks it there. */
export async function mergeAccept(
  engine: Engine,
  accept: Landing,
  { origin }: Base,
  onto: string,
): Promise<Member | Reason[]> {
  const { task, actor, overrides } = accept;
  const isUnsynced = origin && (await unsyncedCopy(repoOf(engine, task.projectId), origin, task));
  const { blockers, warnings, tree, check, changesSettings } = await evaluateAccept(
    engine,
    task.project,
    task,
    onto,
    {
      actor,
      overrides,
      fromOrigin: isUnsynced ? [UNSYNCED] : [],
      isLanding: true,
      // The landing asks the forge itself.
      withoutForge: task.pullState === "open",
      reviewedHead: accept.head,
    },
  );
  const commit =
    tree && (await squashCommit(engine, task, { tree, onto, message: accept.message, at: accept.createdAt }));
  const move = commit ? { onto, commit } : { onto: branchOf(task).base, commit: accept.head };
  const reasons = [...blockers, ...(await missingObjects(engine, task.project, move))];
  if (!tree || !commit || reasons.length) return reasons;
  if (!isDeepStrictEqual(warnings, accept.warnings))
    await engine.db.accept.updateMany({ where: { id: accept.id, state: "landing" }, data: { warnings } });
  return { accept, tree, commit, warnings, latest: check, changesSettings };
}

/**
 * A forge merges one pull request at a time, a submitted branch may have been merged already, and an accept
 * over the check must not fail the others.
 */
function isStackable({ task, overrides, isUnstacked }: Landing): boolean {
  return (
    task.pullState !== "open" && !task.branch?.submittedHead && !overrides.includes("check") && !isUnstacked
  );
}

/** The accepts that wait behind `lead`, and may be stacked on it. */
export async function waitingBehind({ db }: Engine, lead: Landing): Promise<Landing[]> {
  if (!isStackable(lead)) return [];
  const { target, task } = lead;
  const waiting = await db.accept.findMany({
    where: {
      AND: [
        queueOf(task.projectId, target),
        { begunAt: null, commit: null, task: { parentId: task.parentId, target } },
        // An accept that was delayed can come back while another's stack is being checked.
        { OR: [{ checkId: null }, { check: { endedAt: { not: null } } }] },
      ],
    },
    include: WITH_TASK,
    orderBy: IN_ORDER,
    take: LIMITS.stackedAccepts - 1,
  });
  return waiting.filter(isStackable).map((one) => ({ ...one, task: { ...one.task, project: task.project } }));
}

/**
 * Stacks `waiting` on `first`, until `isHighEnough`. One that only the stack blocks, as by a conflict, waits for
 * the next stack, because what it conflicts with may not land.
 */
export async function buildStack(
  engine: Engine,
  base: Base,
  first: Member,
  waiting: Landing[],
  isHighEnough: (top: Member) => boolean,
): Promise<Member[]> {
  // One that failed only with its target may pass beside the fix.
  const hasFailedHere = ({ latest, accept }: Member) =>
    latest?.result === "failed" &&
    latest.onto === base.tip &&
    latest.head === accept.head &&
    (latest.blame as Blame | null)?.kind !== "target";
  const stack = [first];
  if (hasFailedHere(first)) return stack;
  let top = first;
  for (const accept of waiting) {
    // New settings may bring another check or other gates, which must hold for the accepts after them.
    if (isHighEnough(top) || (top.changesSettings && !accept.task.parentId)) break;
    // A fault must not hold up the others. It shows on its own accept, once that is first.
    const member: Member | null = await stackOn(engine, accept, base, top).catch((error: unknown) => {
      engine.log.warn({ err: error, acceptId: accept.id }, "An accept could not be stacked");
      return null;
    });
    if (!member || hasFailedHere(member)) continue;
    stack.push(member);
    top = member;
  }
  return stack;
}

/** Null if something blocks the accept there. It is refused now if the target alone would block it too. */
async function stackOn(engine: Engine, accept: Landing, base: Base, top: Member): Promise<Member | null> {
  const member = await mergeAccept(engine, accept, base, top.commit);
  if (!Array.isArray(member)) return member;
  const alone = await mergeAccept(engine, accept, base, base.tip);
  if (Array.isArray(alone)) await refuse(engine, accept, [accept], ...alone);
  return null;
}
