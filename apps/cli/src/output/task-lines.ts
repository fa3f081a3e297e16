import { checkInAWord, describeCheck, isFailing } from "@lazy/core/evidence/checks";
import { describeFlag, isSeriousFlag } from "@lazy/core/evidence/flags";
import { needsSyncFirst } from "@lazy/core/evidence/sync-first";
import { isParked } from "@lazy/core/tasks/statuses";
import type { DiffStat, TaskAction, TaskStatus, TaskSummary, TaskView } from "@lazy/core/tasks/views";
import { harmless } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import { type Colour, paint } from "./print";
import { type Cell, table } from "./table";

const COLOURS: Partial<Record<TaskStatus, Colour>> = {
  working: "cyan",
  pairing: "cyan",
  merging: "cyan",
  blocked: "yellow",
  conflict: "yellow",
  submitted: "yellow",
  interrupted: "red",
  complete: "green",
  abandoned: "dim",
};

const CHECK_COLOURS: Record<string, Colour> = {
  passed: "green",
  failed: "red",
  flaky: "yellow",
  outdated: "dim",
};

export function statusOf(task: TaskSummary): Exclude<Cell, string> {
  const { status, activity, stopped, reverted } = task;
  // A task that was reopened still has the turn that ended in its final.
  const ended = task.ending === "final" && !task.final ? null : task.ending;
  const ending = task.plan_ready && !task.open_questions ? "plan ready" : ended;
  const detail = isParked(status) ? (stopped ? "stopped" : reverted ? "reverted" : ending) : activity;
  return { text: detail ? `${status} (${detail.replace("_", " ")})` : status, colour: COLOURS[status] };
}

function checkOf({ check }: TaskSummary): Cell {
  if (!check) return "";
  const text = isFailing(check) ? "failed" : check.state === "passed" ? checkInAWord(check) : check.state;
  return { text, colour: CHECK_COLOURS[text] };
}

/** What a task waits for, unless that is simply its next instruction. */
export function waitingFor({ retry_at, spent_budget, waits_for }: TaskSummary): string | null {
  if (waits_for) return waits_for;
  return retry_at
    ? `Lazy goes on by itself at ${retry_at.slice(0, 19).replace("T", " ")} UTC.`
    : (spent_budget?.message ?? null);
}

export function changesOf({ files, additions, deletions }: DiffStat): string {
  return files ? `${plural(files, "file")} +${additions} -${deletions}` : "";
}

export function taskTable(tasks: TaskSummary[]): string[] {
  const columns: [title: string, cell: (task: TaskSummary) => Cell, isShown?: boolean][] = [
    ["CODE", ({ code }) => code],
    ["STATUS", statusOf],
    ["CHECK", checkOf, tasks.some(({ check }) => check)],
    [
      "FLAGS",
      ({ flags }) => flags.filter(isSeriousFlag).join(","),
      tasks.some(({ flags }) => flags.some(isSeriousFlag)),
    ],
    ["CHANGES", ({ diff_stat }) => changesOf(diff_stat)],
    ["GOAL", ({ goal }) => goal],
  ];
  const shown = columns.filter(([, , isShown = true]) => isShown);
  return table(
    shown.map(([title]) => title),
    tasks.map((task) => shown.map(([, cell]) => cell(task))),
  );
}

export function indented(text: string): string[] {
  return harmless(text)
    .trimEnd()
    .split("\n")
    .map((line) => `  ${line}`.trimEnd());
}

const SUGGESTED: TaskAction[] = ["start", "unblock", "stop", "accept", "reopen"];

/** The commands that make sense now. */
export function nextStepLines(task: TaskView): string[] {
  const { actions, code, accept_blockers, diff_stat, open_questions, status } = task;
  // What can be done to a queued task takes it out of the queue, which is no next step.
  if (status === "merging") return [];
  if (task.plan_ready && actions.includes("unblock"))
    return [
      ...(open_questions ? [`Answer its questions: lazy raised ${code}`] : []),
      `Approve the plan: lazy unblock ${code} -m ""`,
      `Correct it: lazy unblock ${code} --plan`,
    ].map((line) => paint("dim", line));
  const offered = actions.filter(
    (action) => SUGGESTED.includes(action) && (action !== "accept" || !accept_blockers.length),
  );
  const commands = [
    ...(open_questions ? ["raised"] : []),
    ...(diff_stat.files && offered.length ? ["diff"] : []),
    ...(actions.includes("sync") && needsSyncFirst(task) ? ["sync"] : offered),
    ...(actions.includes("submit") && accept_blockers.some((reason) => reason.code === "target_protected")
      ? ["submit"]
      : []),
  ];
  return commands.length
    ? [paint("dim", `Next: ${commands.map((name) => `lazy ${name} ${code}`).join(" | ")}`)]
    : [];
}

/** Describes a task that has come to rest. */
export function outcomeLines(task: TaskView): string[] {
  const { text, colour } = statusOf(task);
  const changes = changesOf(task.diff_stat);
  const obstacles = task.accept_blockers.map(({ message }) => message);
  const notices = [
    task.turns.at(-1)?.problem,
    waitingFor(task),
    task.evidence.check && `The check ${describeCheck(task.evidence.check)}.`,
    ...task.evidence.flags.filter(({ code }) => isSeriousFlag(code)).map(describeFlag),
    ...(task.verdict || task.status === "conflict" ? obstacles : []),
  ];
  return [
    `${task.code} is ${paint(colour, text)}${changes && `, with ${changes}`}.`,
    ...notices.flatMap((notice) => (notice ? indented(notice) : [])),
    ...nextStepLines(task),
  ];
}
