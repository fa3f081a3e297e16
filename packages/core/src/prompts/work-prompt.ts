import type { Finding } from "../review/verdict";
import { withFileNames } from "./attachments-prompt";
import { type Briefing, briefing, joinSections, type Words } from "./briefing";
import { type FailedCheck, failedCheckBlock } from "./check-prompt";
import { notesBlock } from "./notes-prompt";
import { approvedPlanBlock } from "./plan-prompts";
import { findingsBlock } from "./review-prompts";
import { SCHEDULE_PROMPT } from "./schedule-prompt";

export type WorkPromptFacts = {
  briefing: Briefing;
  /** The approved plan, if the conversation does not hold it. */
  plan: string | null;
  /** The news of that approval, until the agent has heard it. */
  approval: string | null;
  /** The feedback that no saved conversation contains yet, oldest first. */
  feedback: Words[];
  notes: Words[];
  /** The findings of a review that the agent has not read. */
  findings: Finding[];
  /** The check that has failed on the work as it is. */
  failedCheck: FailedCheck | null;
  isDriver: boolean;
  /** A schedule made the task, and this conversation has not been told so. */
  isScheduled: boolean;
  rescueRefs: string[];
  /** The titles of the blocking items that the agent raised, and that nobody has resolved. */
  openQuestions: string[];
  wasCutOff: boolean;
};

export function workPrompt(facts: WorkPromptFacts): string {
  const hasWords = facts.feedback.length + facts.notes.length > 0 || facts.failedCheck;
  const hasNews =
    hasWords ||
    facts.approval ||
    facts.findings.length > 0 ||
    !["continued", "none"].includes(facts.briefing.conversation);
  return joinSections([
    ...briefing(facts.briefing),
    facts.isScheduled ? SCHEDULE_PROMPT : "",
    approvedPlanBlock(facts.plan),
    facts.approval ?? "",
    facts.wasCutOff
      ? "Your last turn was cut off. Look at `git status` and `git log` before you go on, and end with a report that covers that work too."
      : "",
    listed(
      "## Rescued work\n\nAn earlier turn did work that never reached your branch. Look at it with `git log` and `git diff`, and take what is still needed:",
      facts.rescueRefs,
    ),
    listed(
      "## Still open\n\nYou raised these as blocking. Until they are resolved, lazy_final is refused:",
      facts.openQuestions,
    ),
    facts.failedCheck ? failedCheckBlock(facts.failedCheck, facts.isDriver) : "",
    findingsBlock(facts.findings),
    ...notesBlock(facts.notes),
    ...facts.feedback.map((words) => `## Feedback from ${words.author}\n\n${withFileNames(words)}`),
    hasWords
      ? "Once the work is done and committed, call lazy_final, even if you have before: feedback outdates a final."
      : "",
    hasNews ? "" : "There is no new feedback. Go on with the task from where you stopped.",
  ]);
}

function listed(opening: string, lines: string[]): string {
  return lines.length ? `${opening}\n\n${lines.map((line) => `- ${line}`).join("\n")}` : "";
}
