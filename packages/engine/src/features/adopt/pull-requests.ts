import { isLazyError, isTransient } from "@lazy/core/errors";
import { addressesLazy, inertText } from "@lazy/core/forge/outside-text";
import type { ForgeLink, Project, Team, User } from "@lazy/db/client";
import type { Forge, IssueComment } from "@lazy/forge/forge";
import { neighboursOf, TAKEN_ELSEWHERE } from "../../branches/neighbours";
import { findLinkedMember } from "../../connections/identities";
import { personOf } from "../../kernel/access/resolve-caller";
import type { Engine } from "../../kernel/engine";
import { projectName } from "../../kernel/places";
import { readTask } from "../../kernel/task";
import { adoptWork } from "./adopt-work";

// `@lazy` on a pull request that is no task's.

/** It must not tell one team of another. */
const NOT_OURS = "It is no request to this project.";

type Reading = { engine: Engine; forge: Forge; link: ForgeLink; team: Team; project: Project };

/**
 * The comments of those pull requests that have changed since then and that no task follows, without any that a
 * task has read. A forge lists reviews only by pull request. `changedAt` has the time of each change.
 */
export async function listUnfollowedComments(
  reading: Reading,
  since: Date,
): Promise<{ comments: IssueComment[]; changedAt: string[] }> {
  const { engine, forge, link } = reading;
  const { db } = engine;
  // A forge's times may be whole seconds.
  const first = link.adoptsSince.getTime() - 1000;
  const changed = await forge.listChangedPulls(new Date(Math.max(since.getTime(), first)));
  const comments: IssueComment[] = [];
  for (const { number, updatedAt } of changed) {
    const pull = { number, task: { projectId: link.projectId } };
    if (await db.pullRequest.count({ where: { ...pull, state: "open" } })) continue;
    const stored = await db.pullComment.findMany({ where: { pull }, select: { key: true } });
    const read = new Set(stored.map(({ key }) => key));
    for (const comment of await forge.listComments(number)) {
      if (read.has(comment.key) || Date.parse(comment.createdAt) <= first) continue;
      const listed = { ...comment, issue: number, updatedAt };
      if (addressesLazy(comment.body) && (await isForNeighbour(reading, listed))) {
        // This marks it as answered, also for after the other project has let go.
        const data = { projectId: link.projectId, key: comment.key, outcome: NOT_OURS };
        await db.issueRequest.createMany({ data, skipDuplicates: true });
      }
      comments.push(listed);
    }
  }
  return { comments, changedAt: changed.map(({ updatedAt }) => updatedAt) };
}

/** Whether another project on the repository has the pull request, has read the request, or alone can take it. */
async function isForNeighbour(
  reading: Reading,
  { key, issue: number, author }: IssueComment,
): Promise<boolean> {
  const { engine, link } = reading;
  const { db } = engine;
  const neighbours = await neighboursOf(db, link.projectId);
  if (!neighbours.length) return false;
  const projectId = { in: neighbours.map(({ id }) => id) };
  const pull = { number, task: { projectId } };
  // One that has ended stays the other's, unless this project has had it too, or the other let go of it.
  const wasOurs = await db.pullRequest.count({ where: { number, task: { projectId: link.projectId } } });
  if (
    (await db.pullRequest.count({
      where: { ...pull, state: wasOurs ? "open" : { in: ["open", "closed", "merged"] } },
    })) ||
    (await db.pullComment.count({ where: { key, pull } })) ||
    (await db.issueRequest.count({ where: { projectId, key, taskId: { not: null } } }))
  )
    return true;
  if (await findLinkedMember(reading, author)) return false;
  for (const other of await db.forgeLink.findMany({ where: { projectId } }))
    if (await findLinkedMember({ engine, link: other }, author)) return true;
  return false;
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
    return {
      outcome: `Adopted ${reading.forge.mark}${number} as ${(await readTask(engine.db, taskId)).code}.`,
      answer: null,
    };
  } catch (error) {
    if (!isLazyError(error) || isTransient(error)) throw error;
    if (error.details.reasons?.some(({ code }) => code === TAKEN_ELSEWHERE))
      return { outcome: NOT_OURS, answer: null };
    return { outcome: `Not adopted. ${error.message}`, answer: inertText(error.message) };
  }
}
