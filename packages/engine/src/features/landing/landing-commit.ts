import { HISTORY_CHANGED, historyChanged, landingStyle } from "@lazy/core/accept/landing-reasons";
import { isLazyError, type Reason } from "@lazy/core/errors";
import { createCommit, treeOf } from "@lazy/git/commits";
import type { WholeCommit } from "@lazy/git/history";
import { replayOn } from "@lazy/git/merge";
import { landingAuthor } from "../../branches/adoption";
import { copyCommit } from "../../branches/copy-commit";
import { lazyCommitter } from "../../branches/signing-key";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { projectMask } from "../../kernel/project-variables";
import { settingsOf } from "../../kernel/settings-of";
import { type Copier, copyUnfit, openCopier } from "../accept/copy-commits";
import { unseenMessage } from "../accept/landing-message";
import type { Base } from "./build-stack";
import { checkedStack } from "./check-stack";
import { type CheckedMerge, type History, inspectHistory } from "./inspect-history";
import { type Landing, type Round, refuse } from "./landing";

export type Landed = { accept: Landing; commit: string };

/** Like `checkedStack`, but gives the commits that land: each checked tree, with its message and history. */
export async function prepareLanding(engine: Engine, lead: Landing, base: Base): Promise<Landed[] | Round> {
  const stack = await checkedStack(engine, lead, base);
  if (!Array.isArray(stack)) return stack;
  const landings: Landed[] = [];
  for (const { accept, commit: checked } of stack) {
    const onto = landings.at(-1)?.commit ?? base.tip;
    try {
      landings.push({ accept, commit: await landingCommit(engine, accept, { checked, onto }) });
    } catch (error) {
      if (isLazyError(error))
        return refuse(engine, lead, [accept], { code: error.code, message: error.message });
      if (accept === lead) throw error;
      // The fault must not hold up the others, and shows once this accept is first.
      await engine.db.accept.updateMany({ where: { id: accept.id }, data: { isUnstacked: true } });
      return "look again";
    }
  }
  return landings;
}

/** The accept's message, masked again in case a secret is newer than it. */
export async function messageOf(engine: Engine, { message, task }: Landing): Promise<string> {
  return message ? (await projectMask(engine, task.projectId)).text(message) : unseenMessage(engine, task);
}

/** Records on the accept why its commits do not land as they are, or that they now do. */
export async function noteHistory({ db }: Engine, { id }: Landing, warning: Reason | null): Promise<void> {
  const { warnings } = await db.accept.findUniqueOrThrow({ where: { id }, select: { warnings: true } });
  const others = (warnings as Reason[]).filter(({ code }) => code !== HISTORY_CHANGED);
  const data = { warnings: warning ? [...others, warning] : others };
  await db.accept.updateMany({ where: { id, state: "landing" }, data });
}

async function landingCommit(engine: Engine, accept: Landing, merge: CheckedMerge): Promise<string> {
  const { task } = accept;
  const repo = repoOf(engine, task.projectId);
  const isMerge = landingStyle(task, settingsOf(engine, task.project).git.landing) === "merge";
  const series = isMerge ? await commitsToMerge(engine, accept, merge) : null;
  return createCommit(repo, {
    tree: await treeOf(repo, merge.checked),
    parents: series ? [merge.onto, series] : [merge.onto],
    message: await messageOf(engine, accept),
    author: await landingAuthor(repo, task),
    ...(await lazyCommitter(engine, task.project)),
    at: engine.now(),
  });
}

/** The merge commit's second parent. Null if none of the task's commits may land, so that it is squashed. */
async function commitsToMerge(engine: Engine, accept: Landing, merge: CheckedMerge): Promise<string | null> {
  const { task, head } = accept;
  const history = await inspectHistory(engine, accept, merge);
  const { commits, obstacle } = history;
  const [unmasked, mask] = await Promise.all([
    openCopier(engine, task.project, task, commits),
    projectMask(engine, task.projectId),
  ]);
  // No gate of an accept reads these messages, as the gate of a push does.
  const copier: Copier = { ...unmasked, messageOf: (commit) => mask.text(unmasked.messageOf(commit)) };
  const series = obstacle
    ? await replay(copier, history, merge, task.code)
    : ((await copyUnfit(copier, commits)).get(head) ?? head);
  await noteHistory(engine, accept, obstacle && historyChanged(obstacle, series ? "replayed" : "squashed"));
  return series;
}

/**
 * Makes the commits again in one line on the target, without their merges.
 * One whose files may not land is folded into the next.
 */
async function replay(
  copier: Copier,
  { commits, faultIn }: History,
  { checked, onto }: CheckedMerge,
  code: string,
): Promise<string | null> {
  const { repo } = copier;
  let [tip, working] = [onto, onto];
  let folded: WholeCommit[] = [];
  for (const commit of commits) {
    const [parent, ...merged] = commit.parents;
    if (!parent || merged.length) continue;
    working = await replayOn(repo, { base: parent, head: commit.sha }, working);
    folded.push(commit);
    const tree = await treeOf(repo, working);
    if (tree === (await treeOf(repo, tip))) continue;
    const message = folded.map((one) => `${copier.messageOf(one).trimEnd()}\n`).join("\n");
    const copy = await copyCommit(copier, folded[0] ?? commit, { tree, parents: [tip], message });
    if (await faultIn(copy, tip)) continue;
    [tip, working, folded] = [copy, copy, []];
  }
  const last = commits.at(-1);
  if (tip === onto || !last) return null;
  const tree = await treeOf(repo, checked);
  if (tree === (await treeOf(repo, tip))) return tip;
  // Without this commit, the merge would hide a change that neither of its parents has.
  return copyCommit(copier, last, { tree, parents: [tip], message: `Add the rest of ${code}\n` });
}
