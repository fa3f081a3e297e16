import { isLazyError, isTransient, unlessExpected } from "@lazy/core/errors";
import { addressesLazy, inertText, visibleText, withoutInvisible } from "@lazy/core/forge/outside-text";
import { LIMITS } from "@lazy/core/limits";
import { issuePrompt } from "@lazy/core/prompts/forge-prompts";
import { clip } from "@lazy/core/text/harmless";
import type { ForgeLink, Project, Team, User } from "@lazy/db/client";
import type { Forge, IssueComment } from "@lazy/forge/forge";
import { findLinkedMember } from "../../connections/identities";
import { unlessRefused, withForge } from "../../connections/open-forge";
import { byCaller } from "../../kernel/access/by";
import { personOf } from "../../kernel/access/resolve-caller";
import type { Engine } from "../../kernel/engine";
import { lockProject } from "../../kernel/locks";
import { withNamedLease } from "../../kernel/named-lease";
import type { JobResult } from "../../kernel/outbox";
import { projectName, taskUrl } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { readTask } from "../../kernel/task";
import { transact } from "../../kernel/transact";
import { adoptForRequest, listUnfollowedComments } from "../adopt/pull-requests";
import { isOwnComment, marked, purposeOf } from "../pulls/own-comments";
import { pendingDeliveries, recordOutcomes } from "../pulls/pending-deliveries";
import { addTask } from "../tasks/create-task";
import { startTask } from "../tasks/start-task";
import { askImported } from "./ask-imported";

/** A comment can appear in a listing later than its timestamp. */
const OVERLAP_MS = 5 * 60_000;

const NO_REQUEST = "It holds no new request to @lazy. One that an edit adds does not count.";

type Taken = { outcome: string; answer: string | null };
type Reading = { engine: Engine; forge: Forge; link: ForgeLink; team: Team; project: Project };

/** Creates a task for each `@lazy` on an issue, or on a pull request that has none. After a failure, the next poll tries again. */
export async function importIssueRequests(engine: Engine, projectId: string): Promise<JobResult> {
  const found = await engine.db.project.findUnique({
    where: { id: projectId },
    include: { team: true, forgeLink: true },
  });
  if (!found?.forgeLink) return "done";
  const { team, forgeLink: link, ...project } = found;
  const result = await withNamedLease(engine, { projectId, target: "forge:issues" }, () =>
    withForge(engine, link, (forge) => readIssues({ engine, forge, link, team, project })).catch(
      unlessExpected,
    ),
  );
  return result === "busy" ? { retryInMs: 500 } : "done";
}

async function readIssues(reading: Reading): Promise<void> {
  const { engine, forge, link } = reading;
  const { db } = engine;
  const { projectId } = link;
  const deliveries = await pendingDeliveries(engine, { projectId, id: null });
  const since = new Date(link.issuesReadAt.getTime() - OVERLAP_MS);
  const readAt = engine.now().getTime();
  const onIssues = await forge.listIssueComments(since);
  const onPulls = await listUnfollowedComments(reading, since);
  const isOnPull = new Set(onPulls.comments);
  const all = [...onIssues, ...onPulls.comments];
  // A forge's times may be whole seconds.
  const isNew = ({ createdAt }: IssueComment) => Date.parse(createdAt) + 1000 > link.createdAt.getTime();
  const posted = new Set(all.map((comment) => purposeOf(link, comment)));
  const news = all.filter((comment) => isNew(comment) && !isOwnComment(link, comment));
  const asking = new Set(news.filter(({ body }) => addressesLazy(body)));
  // Others can edit a member's comment, so only its first text counts as that member's request.
  const idle = news.filter((comment) => !asking.has(comment));
  if (idle.length)
    await db.issueRequest.createMany({
      data: idle.map(({ key }) => ({ projectId, key, outcome: NO_REQUEST })),
      skipDuplicates: true,
    });
  for (const comment of asking) {
    const id = { projectId, key: comment.key };
    const known = await db.issueRequest.findUnique({ where: { projectId_key: id } });
    if (known?.outcome) continue;
    const { outcome, answer } = await take(reading, comment, (member) =>
      isOnPull.has(comment)
        ? adoptForRequest(reading, comment, member)
        : startFor(reading, comment, member, known?.taskId ?? null),
    ).catch(declined);
    const purpose = `request/${projectId}/${comment.key}`;
    if (answer && !posted.has(purpose)) {
      await forge.acknowledge(comment.key).catch(unlessRefused);
      const on = isOnPull.has(comment) ? { pull: comment.issue } : { issue: comment.issue };
      await forge.postComment(on, marked(purpose, answer), comment.thread).catch(unlessRefused);
    }
    await db.issueRequest.upsert({
      where: { projectId_key: id },
      create: { ...id, outcome },
      update: { outcome },
    });
  }
  const changedAt = [...onIssues.map(({ updatedAt }) => updatedAt), ...onPulls.changedAt];
  const latest = changedAt.reduce((time, at) => Math.max(time, Date.parse(at)), 0);
  const issuesReadAt = new Date(Math.min(latest, readAt));
  await db.forgeLink.updateMany({
    where: { projectId, issuesReadAt: { lt: issuesReadAt } },
    data: { issuesReadAt },
  });

  const keys = deliveries.flatMap(({ comment }) => comment ?? []);
  const requests = keys.length
    ? await db.issueRequest.findMany({ where: { projectId, key: { in: keys } } })
    : [];
  await recordOutcomes(
    engine,
    deliveries,
    ({ comment }) => requests.find(({ key }) => key === comment)?.outcome ?? NO_REQUEST,
  );
}

/** A request that can never succeed must not block those after it. */
function declined(error: unknown): Taken {
  if (!isLazyError(error) || isTransient(error)) throw error;
  return { outcome: `No task could be created. ${error.message}`, answer: null };
}

/** Strangers get no answer, so that they cannot make Lazy post comments. */
async function take(
  reading: Reading,
  comment: IssueComment,
  carryOut: (member: User) => Promise<Taken>,
): Promise<Taken> {
  const { engine, forge } = reading;
  const { author } = comment;
  if (author.isBot) return { outcome: `${author.login} is a bot.`, answer: null };
  if (!(await forge.mayWrite(author)))
    return { outcome: `${author.login} has no write permission on the repository.`, answer: null };
  const member = await findLinkedMember(reading, author);
  if (!member)
    return {
      outcome: `${author.login} is not linked to a member of the team.`,
      answer: `Only members of the team can start a task. If you are one, link your ${forge.name} account at ${engine.env.publicUrl}/account, and ask again.`,
    };
  return carryOut(member);
}

async function startFor(
  reading: Reading,
  comment: IssueComment,
  member: User,
  madeBefore: string | null,
): Promise<Taken> {
  const { engine } = reading;
  const task = madeBefore ? await readTask(engine.db, madeBefore) : await createFor(reading, comment, member);
  const link = `[${task.code}](${taskUrl(engine, reading, task.code)})`;
  if (task.importedDigest && !(task.wantsPull && task.status === "backlog"))
    return {
      outcome: `Left a note on ${task.code}.`,
      answer: `This issue already has a task, ${link}. Your request is a note on it.`,
    };
  try {
    if (task.status === "backlog")
      await startTask(engine, personOf(member, null), { project: projectName(reading), task: task.id });
    return {
      outcome: `Started ${task.code}.`,
      answer: `Started ${link}. A ${reading.forge.pull} follows when it is done.`,
    };
  } catch (error) {
    if (!isLazyError(error) || isTransient(error)) throw error;
    return {
      outcome: `Created ${task.code}, which could not start. ${error.message}`,
      answer: `Created ${link}, but it could not start. ${inertText(error.message)}`,
    };
  }
}

async function createFor(
  { engine, forge, project }: Reading,
  comment: IssueComment,
  member: User,
): Promise<Task> {
  const issue = await forge.readIssue(comment.issue);
  const projectId = project.id;
  const goal = clip(withoutInvisible(issue.title).trim(), LIMITS.goalChars) || `Issue ${issue.number}`;
  const request = visibleText(comment.body);
  const prompt = issuePrompt(forge, request, comment.kind === "issue" ? { ...issue, body: "" } : issue);
  return transact(engine, async (change) => {
    await lockProject(change, projectId);
    const by = byCaller(personOf(member, null));
    const linked = { issue: issue.number, issueUrl: issue.url, wantsPull: true };
    const task =
      (await askImported(change, by, { projectId, issue: issue.number }, request)) ??
      (await addTask(change, by, { projectId, goal, prompt, type: "task", parentId: null, ...linked }));
    await change.tx.issueRequest.create({ data: { projectId, key: comment.key, taskId: task.id } });
    return task;
  });
}
