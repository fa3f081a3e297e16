import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { replay } from "./branching-script";
import { SAMPLE_CLUSTER } from "./repository";
import { driveSample } from "./sample-driver";
import type { Conversation, Script } from "./script";
import { DECIMAL_COMMA_FAILS, mendCommas, SOLUTIONS } from "./solutions";
import { bash, step, tool, untilFailure, type Work } from "./steps";

/** Slow enough for a person to see the steps arrive. */
const PACE_MS = 250;

const OTHER_AGENT = `I am the sample project's **scripted model**, and my script is written for Claude Code's tools, so I have changed nothing.

Run this task with the agent \`claude-code\`. To use this agent, create a project of your own and give it a model key.`;
const NO_ANSWER = "I am the sample project's **scripted model**, and cannot understand questions.";
const NOT_MENDED = "**Lazy's check failed on this work**, and a scripted model cannot mend that.";
const NOT_A_REVIEW = "A scripted model cannot judge code, so this was not checked.";

const isQuestion = (prompt: string) => /^## A question/m.test(prompt);
const isSelfReview = (prompt: string) => prompt.startsWith("# Self-review");
/** The answer to such a step replaces the turn's report. */
const asksForWholeReport = (prompt: string) => prompt.includes("End with your whole report again");

/** The latest report, with this added. */
function reportAnd(more: string, { prompts, answers }: Conversation): string {
  const report = prompts
    .slice(0, -1)
    .map((prompt, at) => (isSelfReview(prompt) || isQuestion(prompt) ? "" : answers[at]))
    .findLast(Boolean);
  return report ? `${report}\n\n${more}` : more;
}

function* recordRequest(conversation: Conversation): Work {
  const { prompt, prompts } = conversation;
  const path = `requests/${createHash("sha256").update(prompts.join("\0")).digest("hex").slice(0, 8)}.md`;
  yield step(
    "I am a scripted model and cannot understand this request, so I'll record it in a file.",
    "Write",
    {
      file_path: path,
      content: `# A request to the scripted model\n\n${prompt.trim()}\n`,
    },
  );
  yield bash("", "Commit", 'git add -A && git commit -m "docs: record a request"');
  yield tool("final", { note: "Recorded the request without acting on it." });
  const report = `I am the sample project's **scripted model**, and cannot understand requests. I recorded yours in \`${path}\` and committed it, so there is a real change to review.

To have the work done, create a project of your own and give it a model key.`;
  return asksForWholeReport(prompt) ? reportAnd(report, conversation) : report;
}

function* giveVerdict(verdict: string): Work {
  yield tool("review_verdict", {
    verdict,
    findings: [],
    security: NOT_A_REVIEW,
    data_integrity: NOT_A_REVIEW,
  });
  return `I found nothing to mend. ${NOT_A_REVIEW}`;
}

function* respond(conversation: Conversation): Work {
  const { system, prompt, results, called } = conversation;
  if (isQuestion(prompt)) return NO_ANSWER;
  if (isSelfReview(prompt)) return yield* untilFailure(giveVerdict("clean"));
  if (prompt.startsWith("# Review: ")) return yield* untilFailure(giveVerdict("needs_human"));

  const cluster = /You drive this cluster.*?lazy_list\(task_id: "([^"]+)"/s.exec(system)?.[1];
  if (prompt.startsWith("## The check failed") && asksForWholeReport(prompt)) {
    if (cluster || !DECIMAL_COMMA_FAILS.test(prompt)) return reportAnd(NOT_MENDED, conversation);
    return yield* untilFailure(mendCommas());
  }
  if (cluster)
    return yield* driveSample(
      cluster,
      cluster === SAMPLE_CLUSTER.code ? "fix: answer the first users' reports" : undefined,
    );
  const isFirstTry = !called.slice(0, called.length - results.length).includes("mcp__lazy__lazy_final");
  const solution = SOLUTIONS.find(({ goal }) => isFirstTry && prompt.includes(goal));
  return yield* untilFailure(solution?.solve(system) ?? recordRequest(conversation));
}

/** Drives a cluster, and solves the sample's tasks, with Claude Code's tools. Any other request is only recorded, and it says so. */
export const sampleScript: Script = async (conversation) => {
  const { prompt, results, tools } = conversation;
  if (tools.length === 0) return { text: "This is a scripted model." };
  if (!tools.includes("Edit") && !isQuestion(prompt)) return { text: OTHER_AGENT };
  await setTimeout(PACE_MS);
  return replay(respond(conversation), results);
};
