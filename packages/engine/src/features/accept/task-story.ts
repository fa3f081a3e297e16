import { cancelledCommits } from "@lazy/core/accept/cancelled-commits";
import { closedIssues } from "@lazy/core/accept/closing-keywords";
import { tellingReports } from "@lazy/core/accept/commit-message";
import { asGitReadsFooters, landedCodes, withoutLazyTrailers } from "@lazy/core/accept/trailers";
import { LIMITS } from "@lazy/core/limits";
import { harmless } from "@lazy/core/text/harmless";
import type { Mask } from "@lazy/core/text/mask";
import { parseTrailers, readHistory, type WholeCommit } from "@lazy/git/history";
import { branchOf } from "../../branches/branch-of";
import { subtaskCommits } from "../../branches/own-commits";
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
  /** The issue that asked for it, as `#12`, and those that the commits of those subtasks close. */
  issues: string[];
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
  const issues = [...new Set([...closed, ...(task.issue ? [`#${task.issue}`] : [])])].map(mask.text);
  return {
    code: task.code,
    goal: mask.text(task.goal),
    reports: reports.map(mask.text),
    given: given && mask.text(given),
    carried: carried.map((line) => harmless(mask.text(line))),
    subtasks,
    issues,
    mayClose: [...issues, ...(isGoalByPerson ? closedIssues(task.goal) : [])],
    mask,
  };
}

async function readWords({ db }: Engine, { id, issue }: Task) {
  const { turns, accepts, history } = await db.task.findUniqueOrThrow({
    where: { id },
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
    // An issue's title is its reporter's text, whoever asked Lazy to take it up.
    isGoalByPerson: history.length === 0 && issue === null,
  };
}

async function readCommits(
  engine: Engine,
  task: Task,
): Promise<Pick<TaskStory, "carried" | "subtasks"> & { closed: string[] }> {
  const repo = repoOf(engine, task.projectId);
  const { base, formerBases, head } = branchOf(task);
  const history = await readHistory(repo, head, [base, ...formerBases]);
  const cancelled = cancelledCommits(history.commits);
  const commits = history.commits.filter(({ sha }) => !cancelled.has(sha));
  const landed = await subtaskCommits(engine, task, commits);
  const ofSubtasks = commits.filter(({ sha }) => landed.has(sha));
  const carried = new Set<string>();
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
    subtasks: [...new Set(ofSubtasks.flatMap(({ trailers }) => landedCodes(trailers)))],
    // A subtask's message kept only the keywords that may act, and a squash would lose them.
    closed: ofSubtasks.flatMap(({ message }) => closedIssues(message)),
  };
}

async function footersOf(repo: string, { message, trailers }: WholeCommit): Promise<string[]> {
  const { notes, rest } = asGitReadsFooters(message);
  return [...notes, ...(rest === message ? trailers : await parseTrailers(repo, rest))];
}
