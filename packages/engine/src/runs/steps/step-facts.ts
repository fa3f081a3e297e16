import type { Leak } from "@lazy/core/accept/leaks";
import { except, keyOf } from "@lazy/core/accept/protected-files";
import { isCluster, undecidedChildren } from "@lazy/core/clusters/children";
import type { Outcome } from "@lazy/core/runner/protocol";
import type { Settings } from "@lazy/core/settings/schema";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { oneLine } from "@lazy/core/text/harmless";
import { bringsFeedback } from "@lazy/core/turns/causes";
import { notesForOneStep } from "@lazy/core/turns/inputs";
import { AWAIT_CHECK, mayWrite } from "@lazy/core/turns/next-step";
import { givesReport } from "@lazy/core/turns/steps";
import { listCommits } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { branchOf, updateBranch } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import { findMarkers } from "../../branches/find-markers";
import { looseWorkOf } from "../../branches/loose-work";
import { protectedChangesOf } from "../../branches/undecided-files";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import type { Input } from "../../lifecycle/inputs";
import { isStillDue, isUnsentArrival, unreadInputs } from "../../lifecycle/inputs";
import { openQuestions } from "../../lifecycle/open-questions";
import type { TurnRun } from "../lease";
import { failedCheckOf } from "../read-checks";
import { subjectsToImitate } from "./recent-subjects";
import { noteRevision, selfReviewFacts } from "./self-review";

const RECALLED_COMMITS = 50;

export type GitFacts = {
  commitSubjects: string[];
  recentSubjects: string[];
  revisedPaths: string[];
} & Mistakes;

type Mistakes = { markers: string[]; leaks: { inFiles: Leak[]; inHistory: Leak[] }; hasLeaks: boolean };

/** What choosing and writing the next step needs of git, which has no place in its transaction. */
export async function readGitFacts(
  engine: Engine,
  { task, run, turn }: TurnRun,
  outcome: Outcome,
): Promise<GitFacts> {
  const repo = repoOf(engine, task.projectId);
  const branch = branchOf(task);
  const mayBeginConversation = run.stepIndex === 0 || outcome.kind === "conversation_lost";
  const commits = mayBeginConversation ? await listCommits(repo, branch, RECALLED_COMMITS) : [];
  const isFresh = outcome.kind === "conversation_lost" || task.briefedHarness !== turn.harness;
  const review =
    run.stepName === "revise" &&
    (await engine.db.review.findFirst({ where: { taskId: task.id }, orderBy: { turn: "desc" } }));
  const revised = review ? await changedFiles(repo, review.head, branch.head) : [];
  const mayHaveCommitted = outcome.kind === "completed" && mayWrite(turn.kind) && run.stepName !== null;
  return {
    ...(mayHaveCommitted ? await findMistakes(engine, task) : NO_MISTAKES),
    commitSubjects: commits.map(
      ({ sha, message }) => `${sha.slice(0, 7)} ${oneLine(message.split("\n")[0] ?? "")}`,
    ),
    recentSubjects: mayBeginConversation && isFresh ? await subjectsToImitate(engine, task) : [],
    revisedPaths: revised.flatMap(({ path, old_path }) => [path, old_path ?? []].flat()),
  };
}

export const NO_MISTAKES: Mistakes = { markers: [], leaks: { inFiles: [], inHistory: [] }, hasLeaks: false };

/** Finds conflict markers and secrets, which would hold the accept and which the agent can still fix. */
async function findMistakes(engine: Engine, task: Task): Promise<Mistakes> {
  const branch = branchOf(task);
  const { base, floor, head, originHead } = branch;
  const finder = await leakFinder(engine, task.projectId);
  const [markers, inFiles, inHistory] = await Promise.all([
    findMarkers(repoOf(engine, task.projectId), branch),
    finder.inFiles({ from: base, to: head }),
    task.parentId ? [] : finder.inHistory(head, [base, floor, originHead]),
  ]);
  return { markers, leaks: { inFiles, inHistory }, hasLeaks: inFiles.length + inHistory.length > 0 };
}

/** Stores a completed step's report, revision or justification. */
export async function recordStep(
  change: Change,
  { task, run, turn }: TurnRun,
  report: string,
  git: GitFacts,
): Promise<Task> {
  const { tx } = change;
  if (givesReport(run.stepName, turn.kind) && (turn.report === null || report.trim()))
    await tx.turn.update({ where: { id: turn.id }, data: { report }, select: { id: true } });
  if (run.stepName === "revise") await noteRevision(change, turn, git.revisedPaths);
  if (run.stepName !== "protected") return task;
  return updateBranch(change, task, {
    justified: protectedChangesOf(task).map(keyOf),
    justification: report,
  });
}

export type StepFacts = Awaited<ReturnType<typeof gatherFacts>>;

/** Gathers the facts that decide the turn's next step. */
export async function gatherFacts(
  change: Change,
  { task, run, turn, has }: TurnRun,
  { settings, conversationLost }: { settings: Settings; conversationLost: boolean },
) {
  const { tx } = change;
  const branch = branchOf(task);
  const unread = has.unreadInputs ? await unreadInputs(tx, task.id) : [];
  const questions = has.openQuestions ? await openQuestions(tx, task.id) : [];
  const isResuming = run.suspendedCalls !== null && run.stepIndex === 0;
  const isDue = (input: Input) => {
    // A suspended driver hears of a new child from its wait, which would not end if the prompt took the note.
    const isForWait = isResuming && isUnsentArrival(input);
    return (
      !isForWait &&
      (conversationLost ? input.dueInTurn === turn.sequence : isStillDue(input, turn.sequence, run.attempt))
    );
  };
  const notes = notesForOneStep(unread.filter(isDue));
  const select = { code: true, status: true, tags: true, branch: { select: { isReverted: true } } };
  const all = isCluster(task)
    ? await tx.task.findMany({ where: { parentId: task.id }, select, orderBy: { createdAt: "asc" } })
    : [];
  const children = undecidedChildren(task.code, all).map(({ code, status, branch }) => ({
    code,
    status,
    reverted: status !== "working" && Boolean(branch?.isReverted),
  }));
  const hasCheck = Boolean(settings.automation.accept_check) && branch.filesChanged > 0;
  // Feedback carries a failure along, so that nobody has to paste its output.
  const mayHandOver =
    run.stepsDone.includes(AWAIT_CHECK) || (bringsFeedback(turn.cause) && run.stepIndex <= 1);
  const failedCheck = hasCheck && mayHandOver ? await failedCheckOf(change, tx, task) : null;
  const unexplained = except(protectedChangesOf(task), [...branch.approvals, ...branch.justified]);
  return {
    unread,
    questions,
    notes,
    children,
    unexplained,
    ...(await selfReviewFacts(change, task, turn, settings)),
    declaredFinal: turn.declaredFinal,
    needsInput: questions.some((item) => item.turn === turn.sequence && (item.isOwn || turn.kind !== "work")),
    hasNewNotes: notes.length > 0,
    hasOpenChildren: children.length > 0,
    hasUnexplainedFiles: unexplained.length > 0,
    isBehind: branch.unmerged !== null,
    isMerging: branch.syncing !== null,
    hasLooseFiles: hasLooseWork(looseWorkOf(task)),
    hasPostTurn: Boolean(settings.automation.post_turn),
    failedCheck,
    hasCheck,
    hasFailedCheck: failedCheck !== null,
  };
}
