import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { outcomeLines } from "../output/task-lines";
import { atRest } from "../server/until-settled";
import { openSession } from "../session";

export function stop(parent: Command): void {
  parent
    .command("stop")
    .description("end the running turn, keeping its commits and files")
    .argument("<task>", TASK_HELP)
    .addHelpText("after", examples("lazy stop fix-login"))
    .action(async (code: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const task = await atRest(session.api, await session.api.tasks.stop.mutate(await session.task(code)));
      session.answer(task, outcomeLines(task));
    });
}
