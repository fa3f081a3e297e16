import { describeAdoption } from "@lazy/core/forge/adoption";
import { isLivePull } from "@lazy/core/forge/pull-states";
import type { TaskView } from "@lazy/core/tasks/views";
import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import {
  type AgentOptions,
  examples,
  type MessageOptions,
  withAgentOptions,
  withMessageOptions,
} from "../options";
import { openSession } from "../session";

type Options = AgentOptions & MessageOptions & { target?: string; goal?: string; code?: string };

export function adopt(parent: Command): void {
  withAgentOptions(withMessageOptions(parent.command("adopt"), "feedback that starts its first turn"))
    .description("make a task of a pull request or branch that a person began")
    .argument("<number-or-branch>", "a pull request's number or URL, or a branch")
    .option("--target <branch>", "where a branch with no pull request lands, if not on the default branch")
    .option("--goal <goal>", "one line, if not the pull request's title or the first commit's subject")
    .option("--code <code>", "the task's name, at first made from the goal")
    .addHelpText("after", examples("lazy adopt 12", 'lazy adopt csv-export -m "Finish this, and add tests"'))
    .action(async (source: string, { message, file, ...fields }: Options, command: Command) => {
      const feedback = file === undefined ? message : await readText(file);
      const task = await keepingText("feedback", feedback, async () => {
        const { api, project } = openSession(command);
        return api.tasks.adopt.mutate({ ...fields, project: await project(), source, feedback });
      });
      const what = task.adopted ? describeAdoption(task.adopted) : source;
      openSession(command).answer(task, [`Adopted ${what} as ${task.code}.`, whatFollows(task), task.url]);
    });
}

function whatFollows({ code, status, pull_request }: TaskView): string {
  if (status === "complete") return "Its work has landed already.";
  if (status === "working") return `Its agent is at work. Follow it with \`lazy watch ${code}\`.`;
  return isLivePull(pull_request)
    ? "Its agent answers the reviews and fixes the failed checks, now and later."
    : `Tell its agent what to do with \`lazy unblock ${code} -m TEXT\`.`;
}
