import { clip } from "../text/harmless";
import { commitStylePrompt } from "./commit-style-prompt";
import { changedFactsPrompt } from "./facts-prompt";

export type Words = { author: string; text: string; attachments?: { name: string }[] };

/** What a turn's first prompt must say for the agent to know its task. */
export type Briefing = {
  goal: string;
  prompt: string;
  /** The current facts, if those in the system prompt may be outdated. */
  changedFacts: string | null;
} & (
  | { conversation: "continued" | "continued_after_edit" | "none" }
  | { conversation: "new"; earlier: Earlier; recentSubjects: string[] }
);

/** The earlier work that a new conversation has to be told about. */
export type Earlier = {
  turns: { sequence: number; heard: string[]; report: string | null }[];
  commits: string[];
};

const RECALLED_TURNS = 10;
const RECALLED_CHARS = 4000;

export function briefing(facts: Briefing): string[] {
  return [...describeTask(facts), facts.changedFacts ? changedFactsPrompt(facts.changedFacts) : ""];
}

function describeTask(facts: Briefing): string[] {
  switch (facts.conversation) {
    case "continued":
      return [`# Continuing: ${facts.goal}`];
    case "continued_after_edit":
      return [
        `# Goal: ${facts.goal}`,
        "The task has been edited. This replaces what you were first given.",
        facts.prompt,
      ];
    case "none":
      return [`# Goal: ${facts.goal}`, facts.prompt];
    case "new":
      return [
        `# Goal: ${facts.goal}`,
        commitStylePrompt(facts.recentSubjects),
        facts.prompt,
        ...recall(facts.earlier),
      ];
  }
}

export function joinSections(sections: string[]): string {
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function recall({ turns, commits }: Earlier): string[] {
  const told = turns
    .filter((turn) => turn.heard.length || turn.report)
    .slice(-RECALLED_TURNS)
    .flatMap(({ sequence, heard, report }) => [
      ...(heard.length
        ? [`Said to you in turn ${sequence}:\n${clip(heard.join("\n\n"), RECALLED_CHARS)}`]
        : []),
      ...(report ? [`Report of turn ${sequence}:\n${clip(report, RECALLED_CHARS)}`] : []),
    ]);
  if (commits.length) told.push(`Commits so far:\n${commits.map((subject) => `- ${subject}`).join("\n")}`);
  return told.length
    ? ["## Earlier work", "This task has had turns in a conversation that you do not have.", ...told]
    : [];
}
