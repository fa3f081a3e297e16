import { isSettled } from "@lazy/core/tasks/statuses";
import { isSpendLimit } from "@lazy/core/turns/budgets";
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
    .option("--with-children", "stop all the tasks below it too")
    .addHelpText("after", examples("lazy stop fix-login"))
    .action(async (code: string, options: { withChildren?: boolean }, command: Command) => {
      const session = openSession(command);
      const name = await session.task(code);
      const task = await atRest(
        session.api,
        await session.api.tasks.stop.mutate({ ...name, with_children: options.withChildren }),
      );
      const goesOn = task.children.some(
        (child) => !isSettled(child) || isSpendLimit(child.spent_budget?.key),
      );
      const hint = `Its subtasks go on. To stop them too: lazy stop ${task.code} --with-children`;
      session.answer(task, [...outcomeLines(task), ...(goesOn && !options.withChildren ? [hint] : [])]);
    });
}
