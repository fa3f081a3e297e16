import { LazyError } from "@lazy/core/errors";
import { contains } from "@lazy/git/commits";
import { branchOf, updateBranch } from "../../branches/branch-of";
import type { OpenOrigin } from "../../branches/origin/origin";
import { isForcePushed } from "../../branches/plan-rebuild";
import { repoOf } from "../../kernel/places";
import { copyUnpushed } from "./copy-unpushed";
import { type BranchContext, withLockedTask } from "./pull-context";
import { pushBlockers } from "./push-blockers";
import { squashUnpushed } from "./squash-unpushed";

type Push = {
  origin: OpenOrigin;
  /** The origin's name in messages. */
  host: string;
  /** The target's tip. */
  tip: string;
  /** A commit whose secrets a person allowed. */
  cleared: string | null;
  /** What Lazy pushed last. */
  pushedHead: string | null;
};

/**
 * Brings the origin's copy of a synced task's branch up to date.
 * Gives the commit that it then has, or why it lags; null is no lasting problem.
 */
export async function pushBranch(
  context: BranchContext,
  { origin, host, tip, cleared, pushedHead }: Push,
): Promise<{ commit: string; pushed: boolean } | { problem: string | null }> {
  const { engine, project } = context;
  const repo = repoOf(engine, project.id);
  const { originName: name, adoptedName } = branchOf(context.task);
  const copy = await origin.fetchCopy(name);
  if (adoptedName && !copy)
    return {
      problem: `The origin no longer has the branch ${name}, and Lazy does not bring it back. Push it again, or accept the task as it is.`,
    };

  const blockersOf = async () =>
    pushBlockers(engine, context.task, { commit: await finishedHead(context), tip, copy, cleared });
  let blockers = await blockersOf();
  if (blockers.needsSquash) blockers = await squashUnpushed(context, copy).then(blockersOf);
  if (blockers.reasons.length) return { problem: blockers.reasons.map(({ message }) => message).join(" ") };

  const fit = await copyUnpushed(context, { commit: blockers.commit, tip, copy });
  if ("problem" in fit) return fit;

  const { commit } = fit;
  // Lazy overwrites only what it pushed itself, as after an amend, and nothing on a person's branch.
  // Other commits wait until the running turn has them.
  const mayOverwrite = !adoptedName && (copy === pushedHead || context.task.status !== "working");
  if (copy && !mayOverwrite)
    if (!(await contains(repo, commit, copy)) || (await isForcePushed(repo, context.task, copy)))
      return { problem: null };
  if (copy !== commit) {
    const push = await origin.pushCopy({ branch: name, onto: copy, commit });
    // For example by a branch rule.
    // Only another turn can fix that, so do not throw: comments must still get through.
    if (push.kind === "refused") return { problem: `${host} refused the push of ${name}: ${push.words}` };
    if (push.kind === "failed")
      throw new LazyError("origin_unreachable", `The push of ${name} failed: ${push.words}`);
  }
  const seen = branchOf(context.task);
  // What is on a person's branch stays there, so the agent may no longer rewrite it.
  const isFloor =
    adoptedName && (await contains(repo, seen.head, commit)) && (await contains(repo, commit, seen.floor));
  await withLockedTask(context, (change, task) => {
    const { head, floor } = branchOf(task);
    const isSame = head === seen.head && floor === seen.floor;
    return updateBranch(change, task, { originHead: commit, ...(isFloor && isSame && { floor: commit }) });
  });
  return { commit, pushed: copy !== commit };
}

/** A turn's commits are pushed once it has ended. */
export async function finishedHead({ engine, task }: BranchContext): Promise<string> {
  const live =
    task.status === "working" &&
    (await engine.db.turn.findFirst({
      where: { taskId: task.id },
      select: { headBefore: true },
      orderBy: { sequence: "desc" },
    }));
  return live ? live.headBefore : branchOf(task).head;
}
