import { isLazyError, LazyError } from "@lazy/core/errors";
import { inertText } from "@lazy/core/forge/outside-text";
import { isFinished } from "@lazy/core/tasks/statuses";
import { clip } from "@lazy/core/text/harmless";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { publicWords } from "../accept/squash-commit";
import { markOpen, withSettledComments } from "./attach-pull";
import { endPull } from "./end-pull";
import { sectionOf } from "./publish-status";
import { type PullContext, updatePull, withLockedTask } from "./pull-context";
import { syncForgeBranch } from "./sync-forge-branch";

const TITLE_CHARS = 250;

/**
 * Pushes the branch, and opens its pull request or takes over an existing one.
 * Null if that cannot be done yet, or at all.
 */
export async function openPull(context: PullContext): Promise<number | null> {
  const { forge } = context;
  const giveUp = (state: "closed" | "refused", problem: string | null) =>
    withLockedTask(context, (change, task) => endPull(change, task, state, problem)).then(() => null);
  const { originName: branch, target } = branchOf(context.task);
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
  const pull = await forge.readPull(number);
  const opened = isAdopted(context.task)
    ? await withSettledComments(forge, context.link, pull)
    : { ...pull, settled: [] };
  context.row = await withLockedTask(context, async (change, task) => {
    const { id } = context.row;
    // A reopen or a disconnect may have detached the pull request meanwhile.
    if (!(await change.tx.pullRequest.count({ where: { id, state: "opening" } })))
      throw new LazyError("busy", `${task.code} is no longer submitted.`);
    return markOpen(change, task, context.row, opened);
  });
  return number;
}
