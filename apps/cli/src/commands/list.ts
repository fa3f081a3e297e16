import type { Command } from "commander";
import { examples } from "../options";
import { taskTable } from "../output/task-lines";
import { openSession } from "../session";

export function list(program: Command): void {
  program
    .command("list")
    .description("list the project's open tasks, newest first")
    .argument("[parent]", "list all of this task's subtasks instead")
    .option("--all", "accepted and closed tasks too")
    .addHelpText("after", examples("lazy list", "lazy list --all --json"))
    .action(async (parent: string | undefined, { all }: { all?: boolean }, command: Command) => {
      const session = openSession(command);
      const tasks = await session.api.tasks.list.query({ project: await session.project(), parent, all });
      const none = `No ${parent ? "sub" : all ? "" : "open "}tasks. Make one with \`lazy create --goal "…"${parent ? " --parent TASK" : ""}\`.`;
      session.answer(tasks, tasks.length ? taskTable(tasks) : [none]);
    });
}
