import type { ScheduleView } from "@lazy/core/schedules/views";
import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { uploadFiles } from "../input/upload-files";
import {
  examples,
  followOption,
  GOAL_OPTION,
  type NewTaskOptions,
  repeated,
  reviewChoice,
  withNewTaskOptions,
} from "../options";
import { describeTimes, listLines, scheduleLines } from "../output/schedule-lines";
import { reportTurn } from "../server/follow-task";
import { openSession, type Session } from "../session";

type Options = NewTaskOptions & { cron: string; timezone?: string; detach?: string[] };

const NAME = ["<name>", "the schedule's name"] as const;
const CRON = ["--cron <expression>", "minute, hour, day of month, month and day of week, in quotes"] as const;
const BRANCH_HELP = "base each task on this branch";

/** Sends what the options say. The prompt is kept if that fails. */
async function sendOrder<Given extends Partial<Options>>(
  command: Command,
  { file, attach, tag: tags, ...fields }: Given,
  send: (
    api: Session["api"],
    order: Omit<Given, "file" | "attach" | "tag"> & { project: string },
  ) => Promise<ScheduleView>,
): Promise<void> {
  const prompt = file === undefined ? fields.prompt : await readText(file);
  const saved = await keepingText("prompt", prompt, async () => {
    const session = openSession(command);
    const attachments = await uploadFiles(session, attach);
    const project = await session.project();
    return send(session.api, { ...fields, ...reviewChoice(fields), project, prompt, tags, attachments });
  });
  openSession(command).answer(saved, [...describeTimes(saved), `It runs as ${saved.owner}.`, saved.url]);
}

export function schedule(parent: Command): void {
  const group = parent
    .command("schedule")
    .description("have a task created and started at set times")
    .addHelpText(
      "after",
      examples(
        'lazy schedule create deps --cron "0 5 * * mon" --goal "Update the dependencies" -f deps.md',
        "lazy schedule list",
        "lazy schedule run deps --follow",
      ),
    );

  const create = group
    .command("create")
    .description("make a schedule, whose runs are your own starts")
    .argument(...NAME)
    .requiredOption(...CRON)
    .option("--timezone <zone>", "such as Europe/Berlin (default: this machine's)")
    .requiredOption(...GOAL_OPTION);
  withNewTaskOptions(create, BRANCH_HELP).action((name: string, options: Options, command: Command) => {
    const { timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = options;
    return sendOrder(command, options, (api, order) =>
      api.schedules.save.mutate({ ...order, name, timezone }),
    );
  });

  const edit = group
    .command("edit")
    .description("change only what you give, and make the schedule yours")
    .argument(...NAME)
    .option(...CRON)
    .option("--timezone <zone>", "such as Europe/Berlin")
    .option(...GOAL_OPTION);
  withNewTaskOptions(edit, BRANCH_HELP)
    .option("--no-plan", "let each run begin with the work")
    .option("--detach <name>", "remove an attachment; repeat it for more", repeated)
    .action((name: string, { detach, ...options }: Partial<Options>, command: Command) =>
      sendOrder(command, options, (api, order) =>
        api.schedules.edit.mutate({ ...order, name, remove_attachments: detach }),
      ),
    );

  group
    .command("show")
    .description("show a schedule with its prompt and its last runs")
    .argument(...NAME)
    .action(async (name: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const found = await session.api.schedules.show.query({ project: await session.project(), name });
      session.answer(found, scheduleLines(found));
    });

  group
    .command("list", { isDefault: true })
    .description("list the schedules, with their next and last runs")
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const all = await session.api.schedules.list.query({ project: await session.project() });
      session.answer(
        all,
        all.length ? listLines(all) : ["No schedules. Make one with `lazy schedule create`."],
      );
    });

  group
    .command("run")
    .description("make one run now")
    .argument(...NAME)
    .addOption(followOption())
    .action(async (name: string, { follow }: { follow?: boolean }, command: Command) => {
      const session = openSession(command);
      const task = await session.api.schedules.run.mutate({ project: await session.project(), name });
      await reportTurn(session, task, follow);
    });

  const switches = {
    pause: "make no runs until it is resumed",
    resume: "end a pause, and make the schedule yours",
  };
  for (const verb of ["pause", "resume"] as const)
    group
      .command(verb)
      .description(switches[verb])
      .argument(...NAME)
      .action(async (name: string, _: unknown, command: Command) => {
        const session = openSession(command);
        const changed = await session.api.schedules[verb].mutate({ project: await session.project(), name });
        session.answer(changed, describeTimes(changed));
      });

  group
    .command("delete")
    .description("delete a schedule; its tasks stay")
    .argument(...NAME)
    .action(async (name: string, _: unknown, command: Command) => {
      const session = openSession(command);
      await session.api.schedules.delete.mutate({ project: await session.project(), name });
      session.answer({ name, deleted: true }, [`Deleted the schedule ${name}. Its tasks stay.`]);
    });
}
