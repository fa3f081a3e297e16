import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { openSession } from "../session";

function retag(name: "tag" | "untag", description: string): (parent: Command) => void {
  return (parent) =>
    parent
      .command(name)
      .description(description)
      .argument("<task>", TASK_HELP)
      .argument("<tag>", "it is put in lower case, with hyphens between its words")
      .addHelpText("after", examples(`lazy ${name} fix-login needs-design`))
      .action(async (code: string, tag: string, _: unknown, command: Command) => {
        const session = openSession(command);
        const task = await session.api.tasks[name].mutate({ ...(await session.task(code)), tag });
        session.answer(task, [
          oneLine(`${task.code} has ${task.tags.length ? `the tags ${task.tags.join(", ")}` : "no tags"}.`),
        ]);
      });
}

export const tag = retag("tag", "add a tag to a task");
export const untag = retag("untag", "remove a tag from a task");
