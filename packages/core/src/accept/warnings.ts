import type { Reason } from "../errors";
import { describeBlame } from "../evidence/blame";
import { type CheckView, describeCheck } from "../evidence/checks";
import type { ForgeCheck } from "../forge/facts";
import type { ForgeWords } from "../forge/words";
import type { RescuedWork } from "../tasks/views";
import { nameSome } from "../text/name-some";
import { plural } from "../text/plural";
import { type Leak, secretInHistory } from "./leaks";
import { ORIGIN_REFUSED } from "./origin-reasons";

export type WarningFacts = {
  target: string;
  /** The project has an `accept_check`. */
  hasCheck: boolean;
  /** The task's latest check, unless its failure is among the blockers. */
  check: CheckView | null;
  /** The agent's final is older than the last feedback. */
  isFinalOutdated: boolean;
  reviewWarnings: Reason[];
  /** A person reverted this same change, and the caller is a person. */
  isReverted: boolean;
  /** What people wrote for the agent that the agent has not read. */
  unread: { notes: number; answers: number; feedback: number };
  /** The author of each line comment that has not been sent with feedback. */
  unsentComments: string[];
  /** The checks of the task's open pull request. */
  checks: Pick<ForgeCheck, "name" | "state">[];
  /** The logins whose reviews on the forge still ask for changes. */
  changesAskedBy: string[];
  words: ForgeWords;
  /** Why Lazy cannot update the pull request, unless a blocker already says so. */
  pullProblem: string | null;
  leaksInHistory: Leak[];
  rescued: RescuedWork[];
  /** The codes of the unfinished subtasks, which would move up a level. */
  unfinished: string[];
  /** Why the last accept of this same head was refused. */
  lastRefusal: Reason[];
  /** The origin has not yet said whether the target has moved. */
  isOriginUnchecked: boolean;
};

/** These refusals show only when an accept tries to land, and the next try may succeed. */
const FOUND_BY_LANDING = [ORIGIN_REFUSED, "merge_refused", "check_not_run"];

export const REVERTED = "A person reverted this very work.";

export const PARTIAL_CHECK = "partial_check";

export const NO_CHECK: Reason = {
  code: "no_check",
  message: "Lazy ran no tests on this work, because the project has no automation.accept_check.",
};

export function partialCheck(missing: string): Reason {
  return {
    code: PARTIAL_CHECK,
    message: `The check passed, but without all that the project asks for.\n\n${missing}`,
  };
}

/** An accept's warnings once its stack has passed, which outdates a failure of the task's own. */
export function afterStack(warnings: Reason[], missing: string | null): Reason[] {
  const others = warnings.filter(({ code }) => code !== "check_failed" && code !== PARTIAL_CHECK);
  return missing ? [...others, partialCheck(missing)] : others;
}

const warn = (when: unknown, code: string, message: string): Reason[] => (when ? [{ code, message }] : []);

function checkWarnings({ hasCheck, check }: WarningFacts): Reason[] {
  if (!hasCheck || !check) return [];
  const found = `The check ${describeCheck({ ...check, seconds: null })}.`;
  const cause = check.blame ? ` ${describeBlame(check.blame, check.target)}` : "";
  return [
    ...warn(check.result === "failed", "check_failed", `${found}${cause} An accept runs it again.`),
    ...warn(check.state === "passed" && check.flaky, "flaky_check", found),
    ...(check.state === "passed" && check.missing ? [partialCheck(check.missing)] : []),
  ];
}

/** What does not block an accept, but may still surprise the caller. */
export function acceptWarnings(facts: WarningFacts): Reason[] {
  const { unread, unsentComments, leaksInHistory, unfinished, words } = facts;
  const checks = (wanted: string) =>
    facts.checks.flatMap(({ name, state }) => (state === wanted ? [name] : []));
  const [failed, pending] = [checks("failed"), checks("pending")];
  return [
    ...warn(facts.isReverted, "reverted", REVERTED),
    ...facts.lastRefusal.filter(({ code }) => FOUND_BY_LANDING.includes(code)),
    ...checkWarnings(facts),
    ...warn(failed.length, "failed_checks", `Checks have failed on its ${words.pull}: ${nameSome(failed)}.`),
    ...warn(
      pending.length,
      "pending_checks",
      `Checks have not finished on its ${words.pull}: ${nameSome(pending)}.`,
    ),
    ...warn(
      facts.changesAskedBy.length,
      "changes_requested",
      `A review on ${words.name} still asks for changes, by ${nameSome(facts.changesAskedBy)}.`,
    ),
    ...(facts.pullProblem ? [{ code: "pull_problem", message: facts.pullProblem }] : []),
    ...facts.reviewWarnings,
    ...warn(
      facts.isFinalOutdated,
      "outdated_final",
      "The agent called its work done before the last feedback, and has not said so since.",
    ),
    ...warn(
      unread.answers,
      "unread_answers",
      `The agent has not heard ${plural(unread.answers, "answer")} to its questions. Unblock it, or its work lands as it is.`,
    ),
    ...warn(unread.feedback, "unread_feedback", "The agent's turn ended before it read the last feedback."),
    ...warn(unread.notes, "unread_notes", `The agent has not read ${plural(unread.notes, "note")}.`),
    ...warn(
      unsentComments.length,
      "unsent_comments",
      `Not sent yet: ${plural(unsentComments.length, "line comment")} by ${nameSome([...new Set(unsentComments)])}. Line comments go to the agent with their author's next feedback.`,
    ),
    ...(leaksInHistory.length ? [secretInHistory(leaksInHistory, false)] : []),
    ...rescueWarnings(facts.rescued),
    ...warn(
      unfinished.length,
      "unfinished_children",
      `These subtasks are unfinished, and their work does not land with it: ${nameSome(unfinished)}.`,
    ),
    ...warn(
      facts.isOriginUnchecked,
      "origin_unchecked",
      `The origin has not answered yet, so ${facts.target} may have moved.`,
    ),
    ...(facts.hasCheck ? [] : [NO_CHECK]),
  ];
}

function rescueWarnings(rescued: RescuedWork[]): Reason[] {
  const places = { stash: "in the agent's stash", commits: "that the agent left off the task's branch" };
  return (["stash", "commits"] as const).flatMap((kind) => {
    const works = rescued.filter((work) => work.kind === kind);
    const paths = [...new Set(works.flatMap((work) => work.paths))];
    const count = Math.max(paths.length, ...works.map((work) => work.count));
    const commits = works.map(({ commit }) => commit.slice(0, 7));
    const message = `Work ${places[kind]} does not land with it: ${nameSome(paths, count)}. It is kept as ${nameSome(commits)}. If it is needed, ask the agent to commit it.`;
    return works.length ? [{ code: "rescued_work", message }] : [];
  });
}
