import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { outcomeLines } from "../output/task-lines";
import { openSession } from "../session";

export function reopen(parent: Command): void {
  parent
    .command("reopen")
    .description("take an accepted or closed task up again")
    .argument("<task>", TASK_HELP)
    .addHelpText("after", examples("lazy reopen fix-login"))
    .action(async (code: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.reopen.mutate(await session.task(code));
      session.answer(task, outcomeLines(task));
    });
}
