import { type Command, Option } from "commander";
import {
  type AgentOptions,
  examples,
  followOption,
  planOption,
  TASK_HELP,
  withAgentOptions,
} from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

type Options = AgentOptions & { plan?: boolean; follow?: boolean };

function beginTurn(parent: Command, name: "start" | "resume", description: string): Command {
  return withAgentOptions(parent.command(name))
    .description(description)
    .argument("<task>", TASK_HELP)
    .addOption(followOption())
    .addHelpText("after", examples(`lazy ${name} fix-login --follow`))
    .action(async (code: string, { follow, ...choice }: Options, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks[name].mutate({ ...(await session.task(code)), ...choice });
      await reportTurn(session, task, follow);
    });
}

export function start(parent: Command): void {
  beginTurn(parent, "start", "cut a task's branch and begin its first turn")
    .addOption(planOption())
    .addOption(new Option("--no-plan", "begin the work, although the task was created with --plan"));
}

export function resume(parent: Command): void {
  beginTurn(parent, "resume", "begin the next turn with no feedback, leaving notes to wait");
}
