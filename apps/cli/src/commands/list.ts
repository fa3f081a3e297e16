import type { Command } from "commander";
import { examples } from "../options";
import { taskTable } from "../output/task-lines";
import { openSession } from "../session";

export function list(parent: Command): void {
  parent
    .command("list")
    .description("list the project's open tasks, newest first")
    .option("--all", "accepted and closed tasks too")
    .addHelpText("after", examples("lazy list", "lazy list --all --json"))
    .action(async ({ all }: { all?: boolean }, command: Command) => {
      const session = openSession(command);
      const tasks = await session.api.tasks.list.query({ project: await session.project(), all });
      const none = `No ${all ? "" : "open "}tasks. Make one with \`lazy create --goal "…"\`.`;
      session.answer(tasks, tasks.length ? taskTable(tasks) : [none]);
    });
}
