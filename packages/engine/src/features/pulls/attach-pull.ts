import { settledComments } from "@lazy/core/forge/adoption";
import type { Pull } from "@lazy/core/forge/facts";
import { hasSection } from "@lazy/core/forge/pull-text";
import type { ForgeLink, Prisma, PullRequest } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import { wordsOf } from "@lazy/forge/forges";
import { adoptionOf } from "../../branches/adoption";
import { SYSTEM } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { readTask, type Task } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { planForgeTurn } from "../../lifecycle/forge-inputs";
import { isOwnComment, purposeOf } from "./own-comments";

/** An open pull request, with those of its comments that must not reach the agent because they need no answer. */
export type FoundPull = Pull & { settled: Omit<Prisma.PullCommentCreateManyInput, "pullId">[] };

export async function withSettledComments(forge: Forge, link: ForgeLink, pull: Pull): Promise<FoundPull> {
  const all = await forge.listComments(pull.number, { thorough: true });
  const comments = all.filter(
    (one) => !isOwnComment(link, one) || purposeOf(link, one)?.startsWith("answer/"),
  );
  const reasons = settledComments(comments, pull.author, (comment) => isOwnComment(link, comment));
  const settled = comments.flatMap(({ key, kind, author, body, url, createdAt, thread, place }) => {
    const ignored = reasons.get(key);
    const { path, line } = place ?? {};
    return ignored
      ? { key, kind, author: author.login, body, url, createdAt, path, line, thread, ignored }
      : [];
  });
  return { ...pull, settled };
}

/** Makes `row` the locked task's open pull request. */
export async function markOpen(
  change: Change,
  task: Task,
  { id, forge }: PullRequest,
  pull: FoundPull,
): Promise<PullRequest> {
  const { tx } = change;
  const { number, url } = pull;
  // A pull request that was closed and reopened has comments that the agent has already read.
  await tx.pullComment.updateMany({
    where: { pull: { taskId: task.id, number, id: { not: id } } },
    data: { pullId: id },
  });
  await tx.pullComment.createMany({
    data: pull.settled.map((comment) => ({ ...comment, pullId: id })),
    skipDuplicates: true,
  });
  const adoption = task.branch?.adoptedName && !hasSection(pull.body) && adoptionOf(task);
  const branch = adoption
    ? { adoption: { ...adoption, pull: number, mark: wordsOf(forge).mark, from: pull.author.login } }
    : null;
  await changeTask(change, task, { kind: "pull_opened", by: SYSTEM }, { pullState: "open", branch });
  return tx.pullRequest.update({ where: { id }, data: { number, state: "open", url } });
}

/** Follows the pull request of a locked task's adopted branch. Returns the updated task. */
export async function attachPull(change: Change, task: Task, pull: FoundPull): Promise<Task> {
  const { tx, now } = change;
  const taskId = task.id;
  const { forge } = await tx.forgeLink.findUniqueOrThrow({ where: { projectId: task.projectId } });
  const row = await tx.pullRequest.create({
    data: { taskId, forge, asDraft: false, pushedHead: task.branch?.originHead, createdAt: now },
  });
  await markOpen(change, task, row, pull);
  // Comments that were waiting when the task was closed are still unanswered.
  await tx.turnInput.updateMany({
    where: { taskId, kind: "forge_comment", dueInTurn: null, pullComments: { some: { pullId: row.id } } },
    data: { wakes: true },
  });
  await planForgeTurn(change, await readTask(tx, taskId));
  return readTask(tx, taskId);
}
