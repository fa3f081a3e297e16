import type { Command } from "commander";
import { examples, followOption, TASK_HELP } from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

export function start(parent: Command): void {
  parent
    .command("start")
    .description("cut a task's branch and begin its first turn")
    .argument("<task>", TASK_HELP)
    .addOption(followOption())
    .addHelpText("after", examples("lazy start fix-login --follow"))
    .action(async (code: string, options: { follow?: boolean }, command: Command) => {
      const session = openSession(command);
      await reportTurn(
        session,
        await session.api.tasks.start.mutate(await session.task(code)),
        options.follow,
      );
    });
}
