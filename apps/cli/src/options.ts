import { EFFORTS, type Effort } from "@lazy/core/settings/agents";
import { Option } from "commander";

export const TASK_HELP = "the task's code or id";

export type AgentOptions = { agent?: string; model?: string; effort?: Effort };

export const agentOption = (): Option => new Option("--agent <profile>", "one of the project's agents");
export const modelOption = (): Option => new Option("--model <model>", "a model in place of the agent's own");
export const effortOption = (): Option =>
  new Option("--effort <effort>", "how hard the model thinks").choices(EFFORTS);
export const followOption = (): Option => new Option("--follow", "stream the turn until it ends");

export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
