import { type Briefing, briefing, joinSections, type Words } from "./briefing";

export function askPrompt(facts: { briefing: Briefing; question: Words }): string {
  return joinSections([
    ...briefing(facts.briefing),
    `## A question from ${facts.question.author}`,
    facts.question.text,
    "Only answer it. For this turn the worktree is read-only: look at whatever you need, but do not work on the task. Your closing message is the answer.",
  ]);
}
