import { TASK_TYPES, type TaskType } from "@lazy/core/tasks/views";
import { type Command, Option } from "commander";
import { failureOf, invalid } from "../failure";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import {
  type AgentOptions,
  agentOption,
  effortOption,
  examples,
  followOption,
  modelOption,
} from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

type Options = AgentOptions & {
  goal: string;
  prompt?: string;
  file?: string;
  code?: string;
  type?: TaskType;
  start?: boolean;
  follow?: boolean;
};

export function create(parent: Command): void {
  parent
    .command("create")
    .description("create a task")
    .requiredOption("--goal <goal>", "what is to be done, in one line")
    .addOption(new Option("--prompt <text>", "the details").conflicts("file"))
    .option("-f, --file <file>", "read the prompt from a file; - is standard input")
    .option("--code <code>", "the task's name (default: made from the goal)")
    .addOption(new Option("--type <type>", "the kind of work").choices(TASK_TYPES))
    .addOption(agentOption())
    .addOption(modelOption())
    .addOption(effortOption())
    .option("--start", "start it at once")
    .addOption(followOption())
    .addHelpText(
      "after",
      examples(
        'lazy create --goal "Fix the login redirect" --start --follow',
        'lazy create --goal "Add CSV export" --code export -f spec.md',
      ),
    )
    .action(async ({ file, start, follow, ...fields }: Options, command: Command) => {
      if (follow && !start) throw invalid("--follow needs a turn to follow. Add --start.");
      const prompt = file === undefined ? fields.prompt : await readText(file);
      const task = await keepingText("prompt", prompt, async () => {
        const { api, project } = openSession(command);
        return api.tasks.create.mutate({ ...fields, project: await project(), prompt });
      });
      const session = openSession(command);
      const { project, code } = task;
      if (!start)
        return session.answer(task, [`Created ${code}. Start it with \`lazy start ${code}\`.`, task.url]);
      const started = await session.api.tasks.start
        .mutate({ project, task: code })
        .catch((error: unknown) => {
          throw failureOf(error).adding(
            `The task was created, with its prompt. Start it with \`lazy start ${code}\`.`,
            { task: code },
          );
        });
      await reportTurn(session, started, follow);
    });
}
