import type { Command } from "commander";
import { examples } from "../options";
import { taskTable } from "../output/task-lines";
import { openSession } from "../session";

const GRAMMAR = `
A query has words and "phrases", with AND, OR, NOT and parentheses, and these filters:
  tag:NAME or #NAME, status:STATUS, type:TYPE, goal:TEXT, task:TASK, parent:TASK
  created:>YYYY-MM-DD, or with >=, <, <= or no sign
  in:turns, in:comments, in:commits or in:raised, to look for its words only there
Put it in single quotes, so that the shell leaves it alone, and after -- if it starts with a hyphen.`;

export function search(parent: Command): void {
  parent
    .command("search")
    .description("find tasks, finished ones too")
    .argument("<query...>", "words, phrases and filters")
    .addHelpText("after", GRAMMAR)
    .addHelpText(
      "after",
      examples(
        "lazy search rounding",
        "lazy search '#billing (status:blocked OR status:working)'",
        `lazy search 'in:turns "connection refused"' --json`,
      ),
    )
    .action(async (words: string[], _options: unknown, command: Command) => {
      const session = openSession(command);
      const input = { project: await session.project(), query: words.join(" ") };
      const tasks = await session.api.search.tasks.query(input);
      session.answer(tasks, tasks.length ? taskTable(tasks) : ["No task matches."]);
    });
}
