import { isOutdatedReason, whyIgnored, whyOutdated } from "@lazy/core/forge/comments";
import type { Account, ForgeComment } from "@lazy/core/forge/facts";
import { addressesLazy } from "@lazy/core/forge/outside-text";
import { commentNote } from "@lazy/core/prompts/forge-prompts";
import type { User } from "@lazy/db/client";
import { findLinkedMember } from "../../connections/identities";
import { unlessRefused } from "../../connections/open-forge";
import type { By } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { addForgeNote, planForgeTurn } from "../../lifecycle/forge-inputs";
import { isOwnComment } from "./own-comments";
import { type OpenPullContext, updatePull, withLockedTask } from "./pull-context";

type Judged = { comment: ForgeComment; ignored: string | null; asker: User | null };

/** Stores new and edited comments, and passes those that count on to the agent. */
export async function importComments(context: OpenPullContext, all: ForgeComment[]): Promise<void> {
  const { engine, forge, link, settings } = context;
  const pullId = context.row.id;
  const stored = await engine.db.pullComment.findMany({
    where: { pullId },
    select: { key: true, body: true, thread: true, ignored: true, note: { select: { handedInTurn: true } } },
  });
  const known = new Map(stored.map((row) => [row.key, row]));
  const shown = stored.filter(({ note }) => note?.handedInTurn);
  const [shownKeys, shownThreads] = [
    new Set(shown.map(({ key }) => key)),
    new Set(shown.map(({ thread }) => thread)),
  ];
  const comments = all.filter((comment) => !isOwnComment(link, comment));
  const deleted = stored
    .map(({ key }) => key)
    .filter((key) => !comments.some((comment) => comment.key === key));

  const permissions = new Map<string, Promise<boolean>>();
  const mayWrite = (author: Account): Promise<boolean> => {
    const answer = permissions.get(author.id) ?? forge.mayWrite(author);
    permissions.set(author.id, answer);
    return answer;
  };
  const news: Judged[] = [];
  for (const comment of comments) {
    const before = known.get(comment.key);
    const outdated = shownKeys.has(comment.key)
      ? null
      : whyOutdated(comment, shownThreads.has(comment.thread));
    // Resolving a thread takes back a note that is unread, and opening it again brings the note back.
    const hasTurned = outdated ? before?.ignored === null : isOutdatedReason(before?.ignored ?? null);
    if (before?.body === comment.body && !hasTurned) continue;
    const ignored = (await whyIgnored(comment, settings, mayWrite)) ?? outdated;
    // Others can edit a person's comment, so only its first text counts as that person's request.
    const isRequest =
      !ignored && !before && addressesLazy(comment.body) && !(await wasReadBefore(context, comment));
    news.push({
      comment,
      ignored,
      asker: isRequest ? await findLinkedMember(context, comment.author) : null,
    });
  }

  if (news.length || deleted.length)
    await withLockedTask(context, async (change, task) => {
      const gone = { pullId, key: { in: deleted } };
      await change.tx.turnInput.deleteMany({ where: { handedInTurn: null, pullComments: { some: gone } } });
      await change.tx.pullComment.deleteMany({ where: gone });
      for (const judged of news) await store(change, task, context, judged);
      await planForgeTurn(change, task);
    });

  const asking = comments.filter(({ standing }) => standing === "asks_for_changes");
  const changesAskedBy = [...new Set(asking.map(({ author }) => author.login))];
  if (String(changesAskedBy) !== String(context.row.changesAskedBy))
    await updatePull(context, { changesAskedBy });

  const unacknowledged = { pullId, ignored: null, acknowledged: false };
  for (const { key } of await engine.db.pullComment.findMany({
    where: unacknowledged,
    select: { key: true },
  })) {
    await forge.acknowledge(key).catch(unlessRefused);
    await engine.db.pullComment.updateMany({ where: { pullId, key }, data: { acknowledged: true } });
  }
}

/** Whether Lazy read the comment while the pull request was no task's, and did not take it as a request. */
async function wasReadBefore({ engine, project }: OpenPullContext, { key }: ForgeComment): Promise<boolean> {
  return (await engine.db.issueRequest.count({ where: { projectId: project.id, key, taskId: null } })) > 0;
}

/** An edit replaces a note that no agent has been shown, and follows one that has. */
async function store(
  change: Change,
  task: Task,
  { forge, row }: OpenPullContext,
  judged: Judged,
): Promise<void> {
  const { tx } = change;
  const pullId = row.id;
  const { comment, asker } = judged;
  const { key, kind, author, body, url, createdAt, thread, place } = comment;
  const where = { pullId_key: { pullId, key } };
  const before = await tx.pullComment.findUnique({ where, include: { note: true } });
  const unread = before?.note?.handedInTurn === null ? before.note : null;
  const opening =
    thread === null || judged.ignored
      ? null
      : await tx.pullComment.findFirst({
          where: { pullId, thread, ignored: null, key: { not: key }, createdAt: { lte: createdAt } },
          orderBy: { createdAt: "asc" },
          select: { body: true },
        });
  const text = commentNote(forge, comment, {
    isEdit: Boolean(before?.note) && !unread,
    opening: opening?.body ?? null,
  });
  const name = `${author.login} on ${forge.name}`;
  const by: By = { actor: author.isBot ? "system" : "human", userId: asker?.id ?? null, author: name };

  let [noteId, ignored] = [before?.noteId ?? null, judged.ignored];
  let isUnanswered = false;
  if (unread && ignored) {
    await tx.turnInput.delete({ where: { id: unread.id } });
    noteId = null;
  } else if (unread) await tx.turnInput.update({ where: { id: unread.id }, data: { text } });
  else if (!ignored) {
    noteId = await addForgeNote(change, task, by, { kind: asker ? "forge_request" : "forge_comment", text });
    if (noteId) isUnanswered = true;
    else ignored = "The task has as many notes as it can hold.";
  }
  const current = { body, ignored, noteId, ...(isUnanswered && { answered: false, answer: null }) };
  const { path, line } = place ?? {};
  await tx.pullComment.upsert({
    where,
    create: { pullId, key, kind, author: author.login, url, createdAt, path, line, thread, ...current },
    update: current,
  });
}
