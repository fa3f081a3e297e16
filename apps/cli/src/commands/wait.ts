import { isFailure } from "@lazy/core/tasks/statuses";
import { type Command, InvalidArgumentError } from "commander";
import { Failure } from "../failure";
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
    .option("--exit-status", "exit 1 if a task's last turn failed or crashed")
    .addHelpText("after", examples("lazy wait fix-login export --timeout 600 --exit-status"))
    .action(
      async (tasks: string[], options: { timeout?: number; exitStatus?: boolean }, command: Command) => {
        const session = openSession(command);
        const answer = await untilSettled(session.api, await session.project(), tasks, options.timeout);
        const failed = options.exitStatus ? answer.settled.filter(({ ending }) => isFailure(ending)) : [];
        if (!failed.length || !session.json) session.answer(answer, taskTable(answer.settled));
        if (!failed.length) return;
        const endings = failed.map(({ code, ending }) => `The last turn of ${code} ${ending}.`).join(" ");
        const message = `${endings} \`lazy show\` has the cause, and \`lazy resume\` continues the task.`;
        throw new Failure({ code: "turn_failed", message, ...answer });
      },
    );
}

function milliseconds(seconds: string): number {
  if (!/^\d*\.?\d+$/.test(seconds)) throw new InvalidArgumentError("Give a number of seconds, such as 600.");
  return Math.round(Number(seconds) * 1000);
}
