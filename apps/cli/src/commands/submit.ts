import { describeSubmitted } from "@lazy/core/tasks/submitted-branch";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { indented } from "../output/task-lines";
import { openSession } from "../session";

export function submit(parent: Command): void {
  parent
    .command("submit")
    .description("push a task's branch to the origin; with a forge, open or update its pull request")
    .argument("<task>", TASK_HELP)
    .option(
      "--override-secret",
      "push it although its commits hold a secret of the project; this is recorded",
    )
    .addHelpText(
      "after",
      examples("lazy submit fix-login", "lazy submit fix-login --json | jq -r .pull_request.url"),
    )
    .action(async (code: string, { overrideSecret }: { overrideSecret?: boolean }, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.submit.mutate({
        ...(await session.task(code)),
        override_secret: overrideSecret,
      });
      const { submitted_branch: branch, target } = task;
      if (branch && task.status === "complete")
        return session.answer(task, [
          `${branch.name} is merged into ${target}, so ${task.code} is complete.`,
        ]);
      if (branch)
        return session.answer(task, [
          `Pushed ${task.code} to ${branch.name}.`,
          describeSubmitted(branch, target),
        ]);
      const { url, problem } = task.pull_request ?? {};
      const outcome = url
        ? `${task.code} is submitted: ${url}`
        : `The ${task.pull_request?.forge.pull} of ${task.code} is not open yet. Lazy opens it as soon as it can.`;
      session.answer(task, [outcome, ...(problem ? indented(problem) : [])]);
    });
}
