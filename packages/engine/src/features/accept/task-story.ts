import { cancelledCommits } from "@lazy/core/accept/cancelled-commits";
import { closedIssues } from "@lazy/core/accept/closing-keywords";
import { tellingReports } from "@lazy/core/accept/commit-message";
import { asGitReadsFooters, landedCodes, withoutLazyTrailers } from "@lazy/core/accept/trailers";
import { hasOutsideGoal } from "@lazy/core/imports/outside-goal";
import { LIMITS } from "@lazy/core/limits";
import { harmless } from "@lazy/core/text/harmless";
import type { Mask } from "@lazy/core/text/mask";
import { parseTrailers, readHistory, type WholeCommit } from "@lazy/git/history";
import { adoptedAuthors } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { subtaskCommits } from "../../branches/own-commits";
import { withSquashed } from "../../branches/squashed-commits";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { projectMask } from "../../kernel/project-variables";
import type { Task } from "../../kernel/task";

/**
 * What there is to say about a task's unlanded work.
 * It is masked here, since a person's text never was, and a secret may be newer than a report.
 */
export type TaskStory = {
  code: string;
  goal: string;
  reports: string[];
  /** The latest message that a final gave, or an accept that did not land. */
  given: string | null;
  /** The trailers and breaking changes of its commits. */
  carried: string[];
  /** The codes of the subtasks that have landed in it, at any depth. */
  subtasks: string[];
  /** What its landing closes, as `#12`: its issue, its subtasks', and those that their commits close. */
  issues: string[];
  /**
   * In a subtask, the issues of it and its subtasks, which its commit must leave to the top-level task's.
   * That commit stays in its parent's history after a revert, and the forge's merge button lands it.
   */
  deferred: string[];
  /** What text that no person saw may close: those issues, and any that a person's goal closes. */
  mayClose: string[];
  mask: Mask;
};

export async function readStory(engine: Engine, task: Task, knownMask?: Mask): Promise<TaskStory> {
  const [mask, { reports, given, isGoalByPerson }, { carried, subtasks, closed }] = await Promise.all([
    knownMask ?? projectMask(engine, task.projectId),
    readWords(engine, task),
    readCommits(engine, task),
  ]);
  const linked = (await linkedIssues(engine, task, subtasks)).map((issue) => `#${issue}`);
  const deferred = task.parentId ? linked : [];
  const issues = [...new Set([...closed, ...linked])].filter((one) => !deferred.includes(one)).map(mask.text);
  return {
    code: task.code,
    goal: mask.text(task.goal),
    reports: reports.map(mask.text),
    given: given && mask.text(given),
    carried: carried.map((line) => harmless(mask.text(line))),
    subtasks,
    issues,
    deferred,
    mayClose: [...issues, ...(isGoalByPerson ? closedIssues(task.goal) : [])],
    mask,
  };
}

/** The issues of the task, and of the subtasks that have landed in it as of `head`. */
export async function issuesAt(engine: Engine, task: Task, head: string): Promise<number[]> {
  return linkedIssues(engine, task, subtaskCodes((await readWork(engine, task, head)).ofSubtasks));
}

async function linkedIssues({ db }: Engine, task: Task, subtasks: string[]): Promise<number[]> {
  const where = { projectId: task.projectId, code: { in: subtasks }, issue: { not: null } };
  const linked = subtasks.length
    ? await db.task.findMany({ where, select: { issue: true }, orderBy: { issue: "asc" } })
    : [];
  return [...new Set([...linked, task].flatMap(({ issue }) => issue ?? []))];
}

async function readWords({ db }: Engine, task: Task) {
  const { turns, accepts, history } = await db.task.findUniqueOrThrow({
    where: { id: task.id },
    select: {
      turns: {
        where: { kind: "work" },
        select: {
          report: true,
          commitMessage: true,
          declaredFinal: true,
          headBefore: true,
          headAfter: true,
          queuedAt: true,
        },
        orderBy: { sequence: "asc" },
      },
      accepts: {
        where: { OR: [{ state: "landed" }, { givenMessage: { not: null } }] },
        select: { state: true, givenMessage: true, createdAt: true },
        orderBy: { createdAt: "asc" },
      },
      history: {
        where: { kind: { in: ["created", "edited"] }, actor: { not: "human" } },
        select: { id: true },
        take: 1,
      },
    },
  });
  const since = accepts.findLast(({ state }) => state === "landed")?.createdAt ?? new Date(0);
  const unlanded = turns.filter(({ queuedAt }) => queuedAt > since);
  const messages = [
    ...accepts.map(({ givenMessage, createdAt }) => ({ text: givenMessage, at: createdAt })),
    ...unlanded.map(({ commitMessage, queuedAt }) => ({ text: commitMessage, at: queuedAt })),
  ].filter(({ text, at }) => text && at > since);
  return {
    reports: tellingReports(
      unlanded.map((turn) => ({ ...turn, hasCommitted: turn.headAfter !== turn.headBefore })),
    ),
    given: messages.toSorted((one, other) => +one.at - +other.at).at(-1)?.text ?? null,
    isGoalByPerson: history.length === 0 && !hasOutsideGoal(task),
  };
}

/** The task's commits up to `head` that are not reverted, and those that landed subtasks, even if since squashed. */
async function readWork(engine: Engine, task: Task, head: string) {
  const { base, formerBases } = branchOf(task);
  const history = await readHistory(repoOf(engine, task.projectId), head, [base, ...formerBases]);
  const whole = await withSquashed(engine, task, history.commits);
  const cancelled = cancelledCommits(whole);
  const isKept = ({ sha }: WholeCommit) => !cancelled.has(sha);
  const landed = await subtaskCommits(engine, task, whole.filter(isKept));
  return { commits: history.commits.filter(isKept), ofSubtasks: whole.filter(({ sha }) => landed.has(sha)) };
}

function subtaskCodes(commits: WholeCommit[]): string[] {
  return [...new Set(commits.flatMap(({ trailers }) => landedCodes(trailers)))];
}

async function readCommits(
  engine: Engine,
  task: Task,
): Promise<Pick<TaskStory, "carried" | "subtasks"> & { closed: string[] }> {
  const repo = repoOf(engine, task.projectId);
  const { commits, ofSubtasks } = await readWork(engine, task, branchOf(task).head);
  const carried = new Set(await coAuthors(repo, task));
  for (const commit of commits.slice(-LIMITS.commitsListed))
    for (const line of await footersOf(repo, commit)) carried.add(line);
  // The message must stay short enough to be sent back from the accept dialog.
  let room = LIMITS.trailerChars;
  const fits = ({ length }: string) => {
    if (length > room) return false;
    room -= length + 2;
    return true;
  };
  return {
    carried: [...carried].flatMap((line) => withoutLazyTrailers(line) || []).filter(fits),
    subtasks: subtaskCodes(ofSubtasks),
    // A subtask's message kept only the keywords that may act, and a squash would lose them.
    closed: ofSubtasks.flatMap(({ message }) => closedIssues(message)),
  };
}

/** A squash has one author. A forge chooses that itself, so there the first commit's author needs a trailer too. */
async function coAuthors(repo: string, task: Task): Promise<string[]> {
  const authors = await adoptedAuthors(repo, task);
  const named = task.pullState ? null : authors[0]?.email;
  return authors
    .filter(({ email }) => email !== named)
    .map(({ name, email }) => `Co-authored-by: ${name} <${email}>`);
}

async function footersOf(repo: string, { message, trailers }: WholeCommit): Promise<string[]> {
  const { notes, rest } = asGitReadsFooters(message);
  return [...notes, ...(rest === message ? trailers : await parseTrailers(repo, rest))];
}
