import { originRefused, pushUnconfirmed } from "@lazy/core/accept/origin-reasons";
import { isLazyError } from "@lazy/core/errors";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import type { Accept } from "@lazy/db/client";
import { contains } from "@lazy/git/commits";
import { branchOf } from "../../branches/branch-of";
import { holdsAll } from "../../branches/find-merge";
import { looseWorkOf } from "../../branches/loose-work";
import { type OpenOrigin, openOrigin } from "../../branches/origin/origin";
import { refreshProject } from "../../branches/origin/refresh-project";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { repoOf } from "../../kernel/places";
import { transact } from "../../kernel/transact";
import { endAccepts } from "../accept/end-accept";
import { IN_ORDER, queueOf } from "../accept/queue-order";
import { settleMerge } from "../pulls/follow-submitted";
import { explainDelay } from "./explain-delay";
import { type Landing, type Round, refuse } from "./landing";
import { prepareLanding } from "./landing-commit";
import { refuseUnlessRenamed } from "./target-gone";

// The push is the commit point. Each round first asks the origin what became of the stored commits, so a
// worker may die anywhere. The next worker finds that they landed, or pushes them again, or sees that the
// target has moved past them and makes others.

const MAX_PUSHES = 8;

/** The accepts of one push, each with its commit. `top` is the last of those. */
type Push = { accepts: Accept[]; onto: string; top: string };

export async function landOnOrigin(engine: Engine, accept: Landing): Promise<Round> {
  const { task, target } = accept;
  // Read before the origin is, so that no push is judged by a tip from before it.
  const pushed = await storedPush(engine, accept);
  let origin: OpenOrigin;
  let tip: string | null;
  try {
    // Refresh first, so that the gates are those of the target as it is now.
    ({ origin, project: task.project } = await refreshProject(engine, task.project));
    tip = await origin.fetch(target);
  } catch (error) {
    if (!isLazyError(error)) throw error;
    if (!pushed) return refuse(engine, accept, [accept], { code: error.code, message: error.message });
    // The commit may have landed, so the accept cannot be refused until the origin answers.
    return explainDelay(engine, pushed.accepts, pushUnconfirmed(error.message));
  }
  if (!tip) return refuseUnlessRenamed(engine, accept);
  if (pushed && pushed.onto !== tip) return settlePush(engine, accept, pushed, tip);
  if (accept.pushes >= MAX_PUSHES) {
    const reason = originRefused(target, `None of ${MAX_PUSHES} pushes went through.`);
    return refuse(engine, accept, pushed?.accepts ?? [accept], reason);
  }
  if (pushed) return push(engine, accept, origin, pushed);

  if (await followMerge(engine, accept, origin, tip)) return "look again";
  const landings = await prepareLanding(engine, accept, { tip, origin });
  if (!Array.isArray(landings)) return landings;
  const accepts = landings.map(({ accept: member, commit }) => ({ ...member, commit }));
  return push(engine, accept, origin, { accepts, onto: tip, top: landings.at(-1)?.commit ?? tip });
}

/** What a person has merged on the origin must not land a second time. True if that changed the accept or its task. */
async function followMerge(
  engine: Engine,
  accept: Landing,
  origin: OpenOrigin,
  tip: string,
): Promise<boolean> {
  const { task } = accept;
  const { head, submittedHead } = branchOf(task);
  if (!submittedHead || head !== accept.head || hasLooseWork(looseWorkOf(task))) return false;
  const context = { engine, project: task.project, task };
  const merge = await settleMerge(context, origin);
  const { base } = branchOf(context.task);
  if (base !== branchOf(task).base) return true;
  // If the merge changed the work, only a sync shows that none is left, and only an accept that this is right.
  const commit = merge ?? ((await holdsAll(repoOf(engine, task.projectId), tip, base, head)) ? tip : null);
  if (commit) await endAccepts(engine, task.projectId, [accept], { state: "landed", commit });
  return commit !== null;
}

async function storedPush({ db }: Engine, { task, target, onto, top }: Landing): Promise<Push | null> {
  if (!onto || !top) return null;
  const where = { ...queueOf(task.projectId, target), top };
  return { accepts: await db.accept.findMany({ where, orderBy: IN_ORDER }), onto, top };
}

/** The target has moved since the push. The commits that it lacks can now never land. */
async function settlePush(engine: Engine, { task }: Landing, { accepts }: Push, tip: string): Promise<Round> {
  const landed: Accept[] = [];
  for (const one of accepts)
    if (one.commit && (await contains(repoOf(engine, task.projectId), tip, one.commit))) landed.push(one);
  if (landed.length) await endAccepts(engine, task.projectId, landed, { state: "landed" });
  await forgetPush(
    engine,
    accepts.filter((one) => !landed.includes(one)),
  );
  return "look again";
}

async function forgetPush(
  { db }: Engine,
  accepts: Accept[],
  more: { isUnstacked?: true } = {},
): Promise<void> {
  if (accepts.length === 0) return;
  await db.accept.updateMany({
    where: { state: "landing", OR: accepts.map(({ id, pushes }) => ({ id, pushes })) },
    data: { commit: null, onto: null, top: null, reasons: [], ...more },
  });
}

async function push(engine: Engine, lead: Landing, origin: OpenOrigin, move: Push): Promise<Round> {
  const { task, target } = lead;
  const stored = await storePush(engine, task.projectId, move);
  if (!stored) return "look again";
  const result = await origin.push({ branch: target, onto: move.onto, commit: move.top });
  if (result.kind === "failed") return explainDelay(engine, stored, pushUnconfirmed(result.words));
  if (result.kind === "pushed") await endAccepts(engine, task.projectId, stored, { state: "landed" });
  else if (await isStillAt(engine, lead, move.onto)) {
    const maySubmit = task.project.origin !== null && !result.isDenied;
    if (stored.length === 1)
      return refuse(engine, lead, stored, originRefused(target, result.words, maySubmit));
    // A hook may object to only one of them.
    await forgetPush(engine, stored, { isUnstacked: true });
  }
  return "look again";
}

/** Stores all of the commits or none. Null if an accept has been withdrawn, or another worker was first. */
function storePush(
  engine: Engine,
  projectId: string,
  { accepts, onto, top }: Push,
): Promise<Accept[] | null> {
  return transact(engine, async (change) => {
    const { tx } = change;
    await lockProject(change, projectId);
    const asSeen = accepts.map(({ id, pushes }) => ({ id, pushes }));
    if (
      !asSeen.length ||
      (await tx.accept.count({ where: { state: "landing", OR: asSeen } })) < asSeen.length
    )
      return null;
    const stored: Accept[] = [];
    for (const { id, commit } of accepts)
      stored.push(
        await tx.accept.update({ where: { id }, data: { commit, onto, top, pushes: { increment: 1 } } }),
      );
    return stored;
  });
}

/** Whether the target is still at `tip`. If so, a refused push was not just a race with another push. */
async function isStillAt(engine: Engine, accept: Landing, tip: string): Promise<boolean> {
  try {
    return (await (await openOrigin(engine, accept.task.project)).fetch(accept.target)) === tip;
  } catch (error) {
    if (!isLazyError(error)) throw error;
    return accept.commit === null;
  }
}
