import { isLazyError } from "@lazy/core/errors";
import type { Pull } from "@lazy/core/forge/facts";
import { isParked } from "@lazy/core/tasks/statuses";
import { contains } from "@lazy/git/commits";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { type OpenOrigin, openOrigin } from "../../branches/origin/origin";
import { unsyncedCopy } from "../../branches/plan-sync";
import { SYSTEM } from "../../kernel/access/by";
import { repoOf } from "../../kernel/places";
import { applySync } from "../sync/apply-sync";
import { followBase } from "./follow-base";
import { type PullContext, updatePull, withLockedTask } from "./pull-context";
import { finishedHead, pushBranch } from "./push-branch";

/** `problem` says why the forge's branch lags, if waiting will not fix that. */
export type ForgeBranchSync = { pushed: boolean; isOnForge: boolean; problem: string | null };

/** Merges what people have pushed to the forge's branch, then pushes the task's own commits. */
export async function syncForgeBranch(context: PullContext, pull: Pull | null): Promise<ForgeBranchSync> {
  const { engine, project, forge } = context;
  const repo = repoOf(engine, project.id);
  const notPushed = (problem: string | null): ForgeBranchSync => ({
    pushed: false,
    isOnForge: false,
    problem,
  });
  const isCurrent = pull?.head === context.row.pushedHead && pull?.head === (await finishedHead(context));
  if (isCurrent && pull?.target === context.task.target && pull.mergeability !== "conflict")
    return { pushed: false, isOnForge: true, problem: null };

  const origin = await openOrigin(engine, project);
  const behind = pull && isAdopted(context.task) && (await followBase(context, origin, pull));
  if (behind) return notPushed(behind.problem);
  const { target } = branchOf(context.task);
  const tip = await origin.fetch(target);
  if (!tip)
    return notPushed(`The origin no longer has the branch ${target}. Push it again, or move the task.`);
  // After a move or a reopen, the forge would show others' work as the task's.
  // A person's branch gets no merge of the target that nobody asked for.
  const withTarget = !isAdopted(context.task) && !(await contains(repo, tip, branchOf(context.task).base));
  const foreign = await unsyncedCopy(repo, origin, context.task);
  if (foreign || withTarget) {
    if (!isParked(context.task.status)) return notPushed(null);
    const problem = await sync(context, origin, {
      withTarget,
      commits: `${foreign} ${withTarget && target}`,
    });
    if (problem || !isParked(context.task.status)) return notPushed(problem);
  }

  const { clearedHead: cleared, pushedHead } = context.row;
  const push = await pushBranch(context, { origin, host: forge.name, tip, cleared, pushedHead });
  if ("problem" in push) return notPushed(push.problem);
  if (push.pushed) context.did.push(`Pushed ${push.commit.slice(0, 7)}.`);
  await updatePull(context, { pushedHead: push.commit });
  if (pull && pull.target !== target) await forge.editPull(pull.number, { target });
  return { pushed: push.pushed, isOnForge: true, problem: null };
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
