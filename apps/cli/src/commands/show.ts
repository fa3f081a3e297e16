import type { TaskView, TurnView } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import { plural } from "@lazy/core/text/plural";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { paint } from "../output/print";
import { type Cell, table } from "../output/table";
import { changesOf, indented, nextStepLines, statusOf } from "../output/task-lines";
import { openSession } from "../session";

export function show(parent: Command): void {
  parent
    .command("show")
    .description("show a task with its turns and commits")
    .argument("<task>", TASK_HELP)
    .addHelpText("after", examples("lazy show fix-login", "lazy show fix-login --json | jq -r .head"))
    .action(async (code: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const task = await session.api.tasks.show.query(await session.task(code));
      session.answer(task, describeTask(task));
    });
}

function describeTask(task: TaskView): string[] {
  const facts: [string, Cell | null][] = [
    ["Status", statusOf(task)],
    ["Type", task.type],
    ["Owner", task.owner],
    ["Agent", [task.agent, task.model, task.effort].filter(Boolean).join(", ")],
    ["Branch", task.branch && `${task.branch} into ${task.target}`],
    ["Head", task.head],
    ["Changes", changesOf(task.diff_stat)],
    ["Landed as", task.last_accept?.commit ?? null],
    ["Page", task.url],
  ];
  const commits = task.commits.map(({ sha, message }) => `${sha.slice(0, 8)} ${message.split("\n")[0]}`);
  const obstacles = task.accept_blockers.length ? task.accept_blockers : (task.last_accept?.reasons ?? []);
  const next = nextStepLines(task);
  return [
    paint("bold", `${task.code}: ${oneLine(task.goal)}`),
    ...table(
      null,
      facts.flatMap(([name, value]) => (value ? [[name, value]] : [])),
    ),
    ...section("Prompt", task.prompt),
    ...task.turns.flatMap(describeTurn),
    ...section("Commits", commits.join("\n")),
    ...task.drafts.flatMap(({ text }) => section("Your draft, not sent", text)),
    ...section("In the way of an accept", obstacles.map(({ message }) => message).join("\n")),
    ...section("Closed because", task.close_reason),
    ...(next.length ? ["", ...next] : []),
  ];
}

function describeTurn(turn: TurnView): string[] {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = turn.usage;
  const tokens = input_tokens + output_tokens + cache_read_tokens + cache_write_tokens;
  const about = [turn.ending ?? "under way", turn.owner, tokens ? plural(tokens, "token") : []].flat();
  const parts = [
    turn.feedback?.replace(/^/gm, "> "),
    turn.report?.trim(),
    turn.final_note && `Final note: ${turn.final_note}`,
    turn.problem && `Problem: ${turn.problem}`,
    turn.uncommitted.length > 0 && `Not committed: ${turn.uncommitted.join(", ")}`,
  ];
  return section(
    `Turn ${turn.sequence} (${about.join(", ")})`,
    parts.filter(Boolean).join("\n\n") || "No report.",
  );
}

function section(title: string, text: string | null): string[] {
  return text ? ["", paint("bold", oneLine(title)), ...indented(text)] : [];
}
