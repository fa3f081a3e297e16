import { clockTime } from "@lazy/core/schedules/cron";
import type { ScheduleRunView, ScheduleView } from "@lazy/core/schedules/views";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { uploadFiles } from "../input/upload-files";
import { examples, followOption, type NewTaskOptions, reviewChoice, withNewTaskOptions } from "../options";
import { table } from "../output/table";
import { statusOf } from "../output/task-lines";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

type Options = NewTaskOptions & { cron: string; timezone?: string; replace?: boolean };

const NAME = ["<name>", "the schedule's name"] as const;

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
    .requiredOption("--cron <expression>", "minute, hour, day of month, month and day of week, in quotes")
    .option("--timezone <zone>", "such as Europe/Berlin (default: this machine's)");
  withNewTaskOptions(create, "base each task on this branch")
    .option("--replace", "replace the schedule of this name, and keep its runs")
    .action(async (name: string, { file, attach, tag: tags, ...fields }: Options, command: Command) => {
      const prompt = file === undefined ? fields.prompt : await readText(file);
      const { timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = fields;
      const saved = await keepingText("prompt", prompt, async () => {
        const session = openSession(command);
        const attachments = await uploadFiles(session, attach);
        const order = { ...fields, ...reviewChoice(fields), name, timezone, prompt, tags };
        return session.api.schedules.save.mutate({ ...order, attachments, project: await session.project() });
      });
      openSession(command).answer(saved, [...describeTimes(saved), saved.url]);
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

function describeTimes({ name, when, timezone, paused, next_runs }: ScheduleView): string[] {
  if (paused) return [`${name} is paused. Go on with \`lazy schedule resume ${name}\`.`];
  const next = next_runs.map((at) => clockTime(new Date(at), timezone));
  return [`${name}: ${when} (${timezone}).`, `Next: ${next.join(", ")}.`];
}

function describeRun({ outcome, task, quiet }: ScheduleRunView): string {
  return task ? `${task.code}: ${quiet ? "nothing to do" : statusOf(task).text}` : outcome;
}

function listLines(all: ScheduleView[]): string[] {
  const rows = all.map(({ name, cron, timezone, next_runs: [next], runs: [last], owner, task }) => [
    name,
    `${cron} (${timezone})`,
    next ? clockTime(new Date(next), timezone) : "paused",
    last ? describeRun(last) : "",
    owner,
    task.goal,
  ]);
  const notices = all.flatMap(({ name, problem, runs: [last] }) => {
    const notice = problem ?? (last?.reason && `Its last run made no task. ${last.reason}`);
    return notice ? oneLine(`${name}: ${notice}`) : [];
  });
  return [...table(["NAME", "WHEN", "NEXT RUN", "LAST RUN", "OWNER", "GOAL"], rows), ...notices];
}
