import { clockTime } from "@lazy/core/schedules/cron";
import type { ScheduleRunView, ScheduleView } from "@lazy/core/schedules/views";
import { oneLine } from "@lazy/core/text/harmless";
import { section } from "./entries";
import { table } from "./table";
import { statusOf } from "./task-lines";

export function describeTimes({ name, when, timezone, paused, next_runs }: ScheduleView): string[] {
  if (paused) return [`${name} is paused. Go on with \`lazy schedule resume ${name}\`.`];
  const next = next_runs.map((at) => clockTime(new Date(at), timezone));
  return [`${name}: ${when} (${timezone}).`, `Next: ${next.join(", ")}.`];
}

function describeRun({ outcome, task, quiet }: ScheduleRunView): string {
  return task ? `${task.code}: ${quiet ? "nothing to do" : statusOf(task).text}` : outcome;
}

export function listLines(all: ScheduleView[]): string[] {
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

export function scheduleLines(schedule: ScheduleView): string[] {
  const { task, timezone, owner, problem, attachments, runs } = schedule;
  const { prompt, ...settings } = task;
  const facts = Object.entries({ owner, ...settings, attachments: attachments.map(({ name }) => name) })
    .map(([name, value]) => [name, [value].flat().join(", ")])
    .filter(([, value]) => value);
  const ran = runs.map(
    (run) => `${clockTime(new Date(run.at), timezone)}  ${describeRun(run)}  ${run.reason ?? ""}`,
  );
  return [
    ...describeTimes(schedule),
    ...table(null, facts),
    ...section("Problem", problem),
    ...section("Prompt", prompt),
    ...section("Runs", ran.join("\n")),
  ];
}
