import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { atRest } from "../server/until-settled";
import { openSession } from "../session";

export function close(parent: Command): void {
  parent
    .command("close")
    .description("give a task up, keeping its branch and history")
    .argument("<task>", TASK_HELP)
    .option("--reason <reason>", "why")
    .addHelpText("after", examples('lazy close fix-login --reason "Fixed by hand"'))
    .action(async (code: string, { reason }: { reason?: string }, command: Command) => {
      const session = openSession(command);
      const task = await atRest(
        session.api,
        await session.api.tasks.close.mutate({ ...(await session.task(code)), reason }),
      );
      session.answer(task, [`Closed ${task.code}.`]);
    });
}
