import type { Command } from "commander";
import { failureOf, invalid } from "../failure";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { uploadFiles } from "../input/upload-files";
import {
  examples,
  followOption,
  GOAL_OPTION,
  type NewTaskOptions,
  reviewChoice,
  withNewTaskOptions,
} from "../options";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

type Options = NewTaskOptions & { start?: boolean; follow?: boolean };

export function create(parent: Command): void {
  const goal = parent.command("create").requiredOption(...GOAL_OPTION);
  withNewTaskOptions(goal, "make it a subtask of this task, or base it on this branch")
    .description("create a task")
    .option("--start", "start it at once")
    .addOption(followOption())
    .addHelpText(
      "after",
      examples(
        'lazy create --goal "Fix the login redirect" --start --follow',
        'lazy create --goal "Move to the new API" --type cluster --plan --start',
        'lazy create --goal "Add CSV export" --code export -f spec.md',
        'lazy create --goal "Fix the overlap" --attach shot.png --attach console.log',
      ),
    )
    .action(async ({ file, attach, start, follow, tag: tags, ...fields }: Options, command: Command) => {
      if (follow && !start) throw invalid("--follow needs a turn to follow. Add --start.");
      const prompt = file === undefined ? fields.prompt : await readText(file);
      const task = await keepingText("prompt", prompt, async () => {
        const session = openSession(command);
        return session.api.tasks.create.mutate({
          ...fields,
          project: await session.project(),
          attachments: await uploadFiles(session, attach),
          prompt,
          tags,
          ...reviewChoice(fields),
        });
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
