import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { openSession } from "../session";

export function reparent(program: Command): void {
  program
    .command("reparent")
    .description("move a task under another, or onto a branch; it takes only its own work along")
    .argument("<task>", TASK_HELP)
    .requiredOption("--parent <parent>", "a task, or a branch such as the default one")
    .addHelpText(
      "after",
      examples("lazy reparent fix-login --parent api-review", "lazy reparent fix-login --parent main"),
    )
    .action(async (code: string, { parent }: { parent: string }, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.reparent.mutate({ ...(await session.task(code)), parent });
      session.answer(task, [
        oneLine(`${task.code} now lands ${task.parent ? `in ${task.parent}` : `on ${task.target}`}.`),
      ]);
    });
}
