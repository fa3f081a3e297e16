import type { Command } from "commander";
import { type AgentOptions, examples, followOption, TASK_HELP, withAgentOptions } from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

function beginTurn(name: "start" | "resume", description: string): (parent: Command) => void {
  return (parent) =>
    withAgentOptions(parent.command(name))
      .description(description)
      .argument("<task>", TASK_HELP)
      .addOption(followOption())
      .addHelpText("after", examples(`lazy ${name} fix-login --follow`))
      .action(
        async (
          code: string,
          { follow, ...choice }: AgentOptions & { follow?: boolean },
          command: Command,
        ) => {
          const session = openSession(command);
          const task = await session.api.tasks[name].mutate({ ...(await session.task(code)), ...choice });
          await reportTurn(session, task, follow);
        },
      );
}

export const start = beginTurn("start", "cut a task's branch and begin its first turn");
export const resume = beginTurn("resume", "begin the next turn with no feedback, leaving notes to wait");
