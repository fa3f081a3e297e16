import { clip } from "../text/harmless";

export type WorkPromptFacts = {
  goal: string;
  prompt: string;
  /** The conversation that this turn continues has already heard the task. */
  briefed: boolean;
  /** What a new conversation cannot remember. */
  earlier: {
    turns: { sequence: number; feedback: string | null; report: string | null }[];
    commits: string[];
  };
  /** All that no saved conversation holds yet, oldest first. */
  feedback: { author: string; text: string }[];
  rescueRefs: string[];
  previousTurnCutOff: boolean;
};

const RECALLED_TURNS = 10;
const RECALLED_CHARS = 4000;

export function workPrompt(facts: WorkPromptFacts): string {
  const sections = [
    `# ${facts.briefed ? "Continuing" : "Goal"}: ${facts.goal}`,
    ...(facts.briefed ? [] : [facts.prompt, recall(facts.earlier)]),
    facts.previousTurnCutOff
      ? "Your last turn was cut off. Look at `git status` and `git log` before you go on."
      : "",
    rescued(facts.rescueRefs),
    ...facts.feedback.map(({ author, text }) => `## Feedback from ${author}\n\n${text}`),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function recall({ turns, commits }: WorkPromptFacts["earlier"]): string {
  const told = turns
    .filter((turn) => turn.feedback || turn.report)
    .slice(-RECALLED_TURNS)
    .flatMap(({ sequence, feedback, report }) => [
      ...(feedback ? [`Feedback before turn ${sequence}:\n${clip(feedback, RECALLED_CHARS)}`] : []),
      ...(report ? [`Report of turn ${sequence}:\n${clip(report, RECALLED_CHARS)}`] : []),
    ]);
  if (commits.length) told.push(`Commits so far:\n${commits.map((subject) => `- ${subject}`).join("\n")}`);
  if (!told.length) return "";
  return ["## Earlier work", "This task has had turns in a conversation that you do not have.", ...told].join(
    "\n\n",
  );
}

function rescued(refs: string[]): string {
  if (!refs.length) return "";
  return `## Rescued work

An earlier turn did work that never reached your branch. Look at it with \`git log\` and \`git diff\`, and take what is still needed:

${refs.map((ref) => `- ${ref}`).join("\n")}`;
}
