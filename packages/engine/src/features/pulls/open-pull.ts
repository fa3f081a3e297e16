import { isLazyError, LazyError } from "@lazy/core/errors";
import { inertText } from "@lazy/core/forge/outside-text";
import { isFinished } from "@lazy/core/tasks/statuses";
import { clip } from "@lazy/core/text/harmless";
import { branchOf } from "../../branches/branch-of";
import { SYSTEM } from "../../kernel/access/by";
import { changeTask } from "../../lifecycle/change-task";
import { publicWords } from "../accept/squash-commit";
import { endPull } from "./end-pull";
import { sectionOf } from "./publish-status";
import { type PullContext, updatePull, withLockedTask } from "./pull-context";
import { syncForgeBranch } from "./sync-forge-branch";

const TITLE_CHARS = 250;

/**
 * Pushes the branch, and opens its pull request or adopts an existing one.
 * Null if that cannot be done yet, or at all.
 */
export async function openPull(context: PullContext): Promise<number | null> {
  const { forge } = context;
  const giveUp = (state: "closed" | "refused", problem: string | null) =>
    withLockedTask(context, (change, task) => endPull(change, task, state, problem)).then(() => null);
  const { name: branch, target } = branchOf(context.task);
  // An earlier try may have opened the pull request.
  let number = await forge.findPull(branch);
  if (number === null) {
    if (isFinished(context.task.status)) return giveUp("closed", null);
    const { isOnForge, problem } = await syncForgeBranch(context, null);
    if (!isOnForge) return updatePull(context, { problem }).then(() => null);
    const wanted = {
      branch,
      target,
      title: inertText(clip((await publicWords(context.engine, context.task)).title, TITLE_CHARS)),
      body: await sectionOf(context),
      draft: context.row.asDraft,
    };
    try {
      number = await forge.openPull(wanted);
    } catch (error) {
      if (!isLazyError(error, "forge_refused")) throw error;
      number = await forge.findPull(branch);
      if (number === null) return giveUp("refused", `${error.message} Then submit the task again.`);
    }
  }
  const opened = { number, state: "open", url: (await forge.readPull(number)).url } as const;
  context.row = await withLockedTask(context, async (change, task) => {
    const { id } = context.row;
    // A reopen or a disconnect may have detached the pull request meanwhile.
    if (!(await change.tx.pullRequest.count({ where: { id, state: "opening" } })))
      throw new LazyError("busy", `${task.code} is no longer submitted.`);
    // A pull request that was closed and reopened has comments that the agent has already read.
    await change.tx.pullComment.updateMany({
      where: { pull: { taskId: task.id, number, id: { not: id } } },
      data: { pullId: id },
    });
    await changeTask(change, task, { kind: "pull_opened", by: SYSTEM }, { pullState: "open" });
    return change.tx.pullRequest.update({ where: { id }, data: opened });
  });
  return number;
}
