import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { followTask } from "../server/follow-task";
import { openSession } from "../session";

export function watch(parent: Command): void {
  parent
    .command("watch")
    .description("stream the latest turn until the task is at rest")
    .argument("<task>", TASK_HELP)
    .option("--all", "begin with the first turn")
    .addHelpText(
      "after",
      examples("lazy watch fix-login", "lazy watch fix-login --all --json > transcript.jsonl"),
    )
    .action(async (code: string, options: { all?: boolean }, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.show.query(await session.task(code));
      await followTask(session, task, options.all ? 1 : task.turns.length);
    });
}
