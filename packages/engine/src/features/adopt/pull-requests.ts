import { isLazyError, isTransient } from "@lazy/core/errors";
import { inertText } from "@lazy/core/forge/outside-text";
import type { ForgeLink, Project, Team, User } from "@lazy/db/client";
import type { Forge, IssueComment } from "@lazy/forge/forge";
import { personOf } from "../../kernel/access/resolve-caller";
import type { Engine } from "../../kernel/engine";
import { projectName } from "../../kernel/places";
import { readTask } from "../../kernel/task";
import { adoptWork } from "./adopt-work";

// `@lazy` on a pull request that is no task's.

type Reading = { engine: Engine; forge: Forge; link: ForgeLink; team: Team; project: Project };

/**
 * The comments of those pull requests that have changed since then and that no task follows, without any that a
 * task has read. A forge lists reviews only by pull request. `changedAt` has the time of each change.
 */
export async function listUnfollowedComments(
  { engine: { db }, forge, link }: Reading,
  since: Date,
): Promise<{ comments: IssueComment[]; changedAt: string[] }> {
  // A forge's times may be whole seconds.
  const first = link.adoptsSince.getTime() - 1000;
  const changed = await forge.listChangedPulls(new Date(Math.max(since.getTime(), first)));
  const comments: IssueComment[] = [];
  for (const { number, updatedAt } of changed) {
    const pull = { number, task: { projectId: link.projectId } };
    if (await db.pullRequest.count({ where: { ...pull, state: "open" } })) continue;
    const stored = await db.pullComment.findMany({ where: { pull }, select: { key: true } });
    const read = new Set(stored.map(({ key }) => key));
    for (const comment of await forge.listComments(number))
      if (!read.has(comment.key) && Date.parse(comment.createdAt) > first)
        comments.push({ ...comment, issue: number, updatedAt });
  }
  return { comments, changedAt: changed.map(({ updatedAt }) => updatedAt) };
}

/** Adopts the pull request as the member. Its first reconcile then reads the comment as their request. */
export async function adoptForRequest(
  reading: Reading,
  { key, issue: number }: IssueComment,
  member: User,
): Promise<{ outcome: string; answer: string | null }> {
  const { engine, link } = reading;
  const input = { project: projectName(reading), source: `#${number}`, feedback: "" };
  try {
    const { task_id: taskId } = await adoptWork(engine, personOf(member, null), input);
    const data = { projectId: link.projectId, key, taskId };
    await engine.db.issueRequest.createMany({ data, skipDuplicates: true });
    return { outcome: `Adopted #${number} as ${(await readTask(engine.db, taskId)).code}.`, answer: null };
  } catch (error) {
    if (!isLazyError(error) || isTransient(error)) throw error;
    return { outcome: `Not adopted. ${error.message}`, answer: inertText(error.message) };
  }
}
