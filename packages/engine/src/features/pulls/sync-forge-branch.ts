import { isLazyError, LazyError } from "@lazy/core/errors";
import type { Pull } from "@lazy/core/forge/facts";
import { isParked } from "@lazy/core/tasks/statuses";
import { contains } from "@lazy/git/commits";
import { branchOf, updateBranch } from "../../branches/branch-of";
import { type OpenOrigin, openOrigin } from "../../branches/origin/origin";
import { unsyncedCopy } from "../../branches/plan-sync";
import { SYSTEM } from "../../kernel/access/by";
import { repoOf } from "../../kernel/places";
import { applySync } from "../sync/apply-sync";
import { copyUnpushed } from "./copy-unpushed";
import { type PullContext, updatePull, withLockedTask } from "./pull-context";
import { pushBlockers } from "./push-blockers";
import { squashUnpushed } from "./squash-unpushed";

/** `problem` says why the forge's branch lags, if waiting will not fix that. */
export type ForgeBranchSync = { pushed: boolean; isOnForge: boolean; problem: string | null };

/** Merges what people have pushed to the forge's branch, then pushes the task's own commits. */
export async function syncForgeBranch(context: PullContext, pull: Pull | null): Promise<ForgeBranchSync> {
  const { engine, project, forge } = context;
  const repo = repoOf(engine, project.id);
  const { name, target } = branchOf(context.task);
  const notPushed = (problem: string | null): ForgeBranchSync => ({
    pushed: false,
    isOnForge: false,
    problem,
  });
  const isCurrent = pull?.head === context.row.pushedHead && pull?.head === (await finishedHead(context));
  if (isCurrent && pull?.target === target && pull.mergeability !== "conflict")
    return { pushed: false, isOnForge: true, problem: null };

  const origin = await openOrigin(engine, project);
  const tip = await origin.fetch(target);
  if (!tip)
    return notPushed(`The origin no longer has the branch ${target}. Push it again, or move the task.`);
  // After a move or a reopen, the forge would show others' work as the task's.
  const isMoved = async () => !(await contains(repo, tip, branchOf(context.task).base));
  const foreign = await unsyncedCopy(repo, origin, context.task);
  const withTarget = await isMoved();
  if (foreign || withTarget) {
    if (!isParked(context.task.status)) return notPushed(null);
    const problem = await sync(context, origin, {
      withTarget,
      commits: `${foreign} ${withTarget && target}`,
    });
    if (problem || !isParked(context.task.status)) return notPushed(problem);
  }

  const copy = await origin.fetchCopy(name);
  const blockersOf = async () => {
    const commit = await finishedHead(context);
    return pushBlockers(engine, context.task, { commit, tip, copy, cleared: context.row.clearedHead });
  };
  let blockers = await blockersOf();
  if (blockers.needsSquash) blockers = await squashUnpushed(context, copy).then(blockersOf);
  if (blockers.reasons.length) return notPushed(blockers.reasons.map(({ message }) => message).join(" "));

  const fit = await copyUnpushed(context, { commit: blockers.commit, tip, copy });
  if ("problem" in fit) return notPushed(fit.problem);

  const { commit } = fit;
  // Lazy overwrites only what it pushed itself, as after an amend.
  // Other commits wait until the running turn has them.
  if (copy && copy !== context.row.pushedHead && context.task.status === "working")
    if (!(await contains(repo, commit, copy))) return notPushed(null);
  if (copy !== commit) {
    const push = await origin.pushCopy({ branch: name, onto: copy, commit });
    // For example by a branch rule.
    // Only another turn can fix that, so do not throw: comments must still get through.
    if (push.kind === "refused") return notPushed(`${forge.name} refused the push of ${name}: ${push.words}`);
    if (push.kind === "failed")
      throw new LazyError("origin_unreachable", `The push of ${name} failed: ${push.words}`);
    context.did.push(`Pushed ${commit.slice(0, 7)}.`);
  }
  await updatePull(context, { pushedHead: commit });
  await withLockedTask(context, (change, task) => updateBranch(change, task, { originHead: commit }));
  if (pull && pull.target !== target) await forge.editPull(pull.number, { target });
  return { pushed: copy !== commit, isOnForge: true, problem: null };
}

/** A turn's commits are pushed once it has ended. */
async function finishedHead({ engine, task }: PullContext): Promise<string> {
  const live =
    task.status === "working" &&
    (await engine.db.turn.findFirst({
      where: { taskId: task.id },
      select: { headBefore: true },
      orderBy: { sequence: "desc" },
    }));
  return live ? live.headBefore : branchOf(task).head;
}

/**
 * Returns why the sync failed, or null. A conflict gets only one turn, because no budget counts these turns.
 */
async function sync(
  context: PullContext,
  origin: OpenOrigin,
  { withTarget, commits }: { withTarget: boolean; commits: string },
): Promise<string | null> {
  const { engine, project, task, settings } = context;
  const mayBeginTurn = context.row.syncTried !== commits && !task.stoppedBy;
  const owner = { userId: null, ...settings.identity };
  try {
    const { merged, conflict } = await applySync(
      engine,
      { project, task, origin, owner, withTarget, onConflict: mayBeginTurn ? "turn" : "refuse" },
      (write) =>
        withLockedTask(context, async (change, locked) => {
          const synced = await write(change, locked, SYSTEM);
          if (synced.conflict)
            await change.tx.pullRequest.update({
              where: { id: context.row.id },
              data: { syncTried: commits },
            });
          return synced;
        }),
    );
    context.did.push(conflict ? "Began a turn to resolve a conflict." : `Merged ${merged.join(" and ")}.`);
    return null;
  } catch (error) {
    if (!isLazyError(error) || error.code === "busy" || error.code === "origin_unreachable") throw error;
    return error.message;
  }
}
