import { EFFORTS, type Effort } from "@lazy/core/settings/agents";
import { TASK_TYPES, type TaskType } from "@lazy/core/tasks/views";
import { type Command, Option } from "commander";

export const TASK_HELP = "the task's code or id";

export type AgentOptions = { agent?: string; model?: string; effort?: Effort; runner?: string };

export function withAgentOptions(command: Command): Command {
  return command
    .option("--agent <profile>", "one of the project's agents")
    .option("--model <model>", "a model in place of the agent's own")
    .option("--runner <runner>", "hosted, connector or a connector's name; inherit takes a choice back")
    .addOption(new Option("--effort <effort>", "how hard the model thinks").choices(EFFORTS));
}

export type ReviewOptions = { review?: string; reviewGate?: string; autoFix?: boolean };

export function withReviewOptions(command: Command): Command {
  return command
    .option("--review <mode>", "self, separate or off; inherit takes a choice back")
    .option("--review-gate <gate>", "which reviews hold an accept: auto, always or never; or inherit")
    .option("--auto-fix", "send a separate review's findings to the author")
    .option("--no-auto-fix", "leave them to a person");
}

export function reviewChoice({ review, reviewGate, autoFix }: ReviewOptions) {
  const chosen = (value?: string) => (value === "inherit" ? null : value);
  return { review: chosen(review), review_gate: chosen(reviewGate), review_auto_fix: autoFix };
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export type MessageOptions = { message?: string; file?: string };

export function withMessageOptions(command: Command, what: string): Command {
  return command
    .addOption(new Option("-m, --message <text>", `the ${what}`).conflicts("file"))
    .option("-f, --file <file>", "read it from a file; - is standard input");
}

export type PromptOptions = { prompt?: string; file?: string; code?: string; type?: TaskType };

export function withPromptOptions(command: Command): Command {
  return command
    .addOption(new Option("--prompt <text>", "the details").conflicts("file"))
    .option("-f, --file <file>", "read the prompt from a file; - is standard input")
    .option("--code <code>", "the task's name, at first made from its goal")
    .addOption(new Option("--type <type>", "the kind of work").choices(TASK_TYPES));
}

export type AttachOptions = { attach?: string[] };

export const attachOption = (): Option =>
  new Option(
    "--attach <file>",
    "give the agent a file, such as a screenshot or a log; repeat it for more",
  ).argParser(repeated);

export type NewTaskOptions = AgentOptions &
  ReviewOptions &
  AttachOptions &
  PromptOptions & { goal: string; parent?: string; tag?: string[]; plan?: boolean };

export const GOAL_OPTION = ["--goal <goal>", "what is to be done, in one line"] as const;

/** All but the goal, which an edit does not require. */
export function withNewTaskOptions(command: Command, parentHelp: string): Command {
  return withReviewOptions(withAgentOptions(withPromptOptions(command)))
    .option("--parent <parent>", parentHelp)
    .option("--tag <tag>", "a tag; repeat it for more", repeated)
    .addOption(planOption())
    .addOption(attachOption());
}

export const draftOption = (what: string): Option =>
  new Option("--draft", `send your latest ${what} that was refused`).conflicts(["message", "file"]);
export const planOption = (): Option =>
  new Option("--plan", "begin with a read-only turn whose report is a plan, for you to approve");
export const followOption = (): Option => new Option("--follow", "stream the turn until it ends");

function optionsOf(command: Command): Option[] {
  return [...command.options, ...command.commands.flatMap(optionsOf)];
}

/**
 * Joins an option and its value, as in `-m --json`, into one argument.
 * Otherwise the root command would parse the value as an option of its own.
 */
export function withValuesAttached(program: Command, argv: string[]): string[] {
  const valued = optionsOf(program).filter(({ required }) => required);
  const words: string[] = [];
  for (let at = 0; at < argv.length; at++) {
    if (argv[at] === "--") return [...words, ...argv.slice(at)];
    const option = valued.find(({ short, long }) => argv[at] === short || argv[at] === long);
    words.push(option && argv[at + 1]?.startsWith("--") ? `${option.long}=${argv[++at]}` : (argv[at] ?? ""));
  }
  return words;
}

export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
