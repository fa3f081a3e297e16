import type { Command } from "commander";
import { examples, followOption, TASK_HELP } from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

export function review(parent: Command): void {
  parent
    .command("review")
    .description("have a second agent review a task's changes")
    .argument("<task>", TASK_HELP)
    .addOption(followOption())
    .addHelpText(
      "after",
      examples(
        "lazy review fix-login --follow",
        'lazy unblock fix-login -m ""     # send the author its findings',
      ),
    )
    .action(async (code: string, { follow }: { follow?: boolean }, command: Command) => {
      const session = openSession(command);
      await reportTurn(session, await session.api.tasks.review.mutate(await session.task(code)), follow);
    });
}
