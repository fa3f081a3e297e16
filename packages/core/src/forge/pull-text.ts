import type { Reason } from "../errors";
import { isFailing } from "../evidence/checks";
import type { Evidence } from "../evidence/views";
import { isParked } from "../tasks/statuses";
import type { TaskStatus } from "../tasks/views";
import { clip, oneLine } from "../text/harmless";
import { type BudgetKey, explainBudget } from "../turns/budgets";
import { evidenceText } from "./evidence-text";
import type { Gate } from "./facts";
import { inertText, visibleText } from "./outside-text";

// What Lazy writes on a pull request.

const BODY_CHARS = 65_536;
const REPORT_CHARS = 12_000;
const QUOTE_CHARS = 120;
const GATE_CHARS = 140;
const [START, END] = ["<!-- lazy:start -->", "<!-- lazy:end -->"];

export type PullStatus = {
  code: string;
  url: string;
  status: TaskStatus;
  stopped: boolean;
  isDue: boolean;
  spentBudget: BudgetKey | null;
  blockers: Reason[];
  evidence: Omit<Evidence, "walkthrough">;
};

export function bodySection(
  task: Pick<PullStatus, "code" | "url"> & { reports: string[]; issues: number[] },
): string {
  const reports = inertText(clip([...new Set(task.reports)].join("\n\n"), REPORT_CHARS));
  const closes = task.issues.length ? `${task.issues.map((issue) => `Closes #${issue}`).join(", ")}\n\n` : "";
  // Lazy's own lines come first, where an unclosed code fence in the agent's report cannot swallow them.
  return `${START}\n${closes}From the Lazy task [${task.code}](${task.url}).\n\n${reports}\n${END}`;
}

export function hasSection(body: string): boolean {
  return body.lastIndexOf(START, body.indexOf(END)) >= 0 && body.includes(END);
}

/** Replaces Lazy's marked section, and keeps people's text around it. If both do not fit, nothing changes. */
export function withSection(body: string, section: string): string {
  const end = body.indexOf(END);
  const start = end < 0 ? -1 : body.lastIndexOf(START, end);
  const whole =
    start < 0
      ? [body.trimEnd().replaceAll(END, ""), section].filter(Boolean).join("\n\n")
      : body.slice(0, start) + section + body.slice(end + END.length);
  return whole.length > BODY_CHARS ? body : whole;
}

/** The rest of a reason can be a command's output, which is not for everyone who can see the repository. */
const firstLine = ({ message }: Reason): string => oneLine(message.split("\n")[0] ?? "");

function headline({ status, stopped, isDue, blockers, evidence }: PullStatus): string {
  const { check, check_command } = evidence;
  if (status === "complete") return "Merged.";
  if (status === "abandoned") return "The task is closed.";
  if (check?.state === "running") return "The project's check is running.";
  if (status === "working") return "The agent is at work.";
  if (status === "pairing") return "Someone is working on the branch by hand.";
  if (status === "merging") return "It has been accepted, and waits to land.";
  if (isDue) return "The agent is about to go on.";
  if (!isParked(status)) return "The agent's turn was cut off.";
  const ready =
    check_command && check?.state !== "passed"
      ? "Ready to accept in Lazy. A merge here would skip accept_check."
      : "Ready to accept.";
  const standing = blockers.length || isFailing(check) ? "Not ready to accept." : ready;
  return stopped ? `${standing} The task is stopped, so comments wait.` : standing;
}

export function statusComment(standing: PullStatus): string {
  const { code, url, spentBudget, blockers } = standing;
  return [
    `**[${code}](${url})**: ${headline(standing)}`,
    blockers.map((reason) => `- ${inertText(firstLine(reason))}`).join("\n"),
    spentBudget && explainBudget(spentBudget),
    ...evidenceText(standing.evidence),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function gateOf(standing: PullStatus): Gate {
  const [first] = standing.blockers;
  // GitHub refuses a description with characters outside the basic plane.
  const description = (first ? firstLine(first) : headline(standing)).replace(/[\u{10000}-\u{10FFFF}]/gu, "");
  const isAtRest = isParked(standing.status) && standing.evidence.check?.state !== "running";
  const state =
    first || (isAtRest && isFailing(standing.evidence.check)) ? "failed" : isAtRest ? "passed" : "pending";
  return { state, description: clip(description, GATE_CHARS) };
}

export function answerText(turn: {
  sequence: number;
  url: string;
  head: string | null;
  words: string | null;
  /** The comment that it answers. A forge may show the answer far from it. */
  to?: { url: string; body: string } | undefined;
}): string {
  const pushed = turn.head ? `, pushed as ${turn.head.slice(0, 7)}` : "";
  const words = turn.words ? inertText(clip(turn.words, REPORT_CHARS)) : "The turn ended without an answer.";
  const quote = turn.to && inertText(clip(oneLine(visibleText(turn.to.body)), QUOTE_CHARS));
  // The link comes first, where nothing that is left open in the quotation can swallow it.
  const asked = turn.to ? `> [Re:](<${new URL(turn.to.url).href}>) ${quote}\n\n` : "";
  return `${asked}_The agent, in [turn ${turn.sequence}](${turn.url}/turns)${pushed}:_\n\n${words}`;
}
