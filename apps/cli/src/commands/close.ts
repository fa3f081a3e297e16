import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { examples, TASK_HELP } from "../options";
import { atRest } from "../server/until-settled";
import { openSession } from "../session";

function giveUp(name: "close" | "reject", done: string, description: string): (parent: Command) => void {
  return (parent) =>
    parent
      .command(name)
      .description(description)
      .argument("<task>", TASK_HELP)
      .option("--reason <reason>", "why")
      .addHelpText("after", examples(`lazy ${name} fix-login --reason "Fixed by hand"`))
      .action(async (code: string, { reason }: { reason?: string }, command: Command) => {
        const asked = await keepingText("reason", reason, async () => {
          const { api, task } = openSession(command);
          return api.tasks[name].mutate({ ...(await task(code)), reason });
        });
        const session = openSession(command);
        const task = await atRest(session.api, asked);
        session.answer(task, [`${done} ${task.code}.`]);
      });
}

export const close = giveUp("close", "Closed", "give a task up, keeping its branch and history");
export const reject = giveUp("reject", "Rejected", "turn a task's work down, keeping its branch and history");
