import { type Command, InvalidArgumentError } from "commander";
import { examples } from "../options";
import { taskTable } from "../output/task-lines";
import { untilSettled } from "../server/until-settled";
import { openSession } from "../session";

export function wait(parent: Command): void {
  parent
    .command("wait")
    .description("wait until all the named tasks are at rest")
    .argument("<tasks...>", "codes or ids")
    .option("--timeout <seconds>", "fail after this long (default: never)", milliseconds)
    .addHelpText("after", examples("lazy wait fix-login export --timeout 600"))
    .action(async (tasks: string[], options: { timeout?: number }, command: Command) => {
      const session = openSession(command);
      const answer = await untilSettled(session.api, await session.project(), tasks, options.timeout);
      session.answer(answer, taskTable(answer.settled));
    });
}

function milliseconds(seconds: string): number {
  if (!/^\d*\.?\d+$/.test(seconds)) throw new InvalidArgumentError("Give a number of seconds, such as 600.");
  return Math.round(Number(seconds) * 1000);
}
