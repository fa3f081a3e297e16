import { describePlace } from "@lazy/core/accept/queue";
import { describeProgress } from "@lazy/core/clusters/children";
import { describeCheck } from "@lazy/core/evidence/checks";
import { describeFlag } from "@lazy/core/evidence/flags";
import type { WalkthroughGroup } from "@lazy/core/evidence/walkthrough";
import { describeAdoption } from "@lazy/core/forge/adoption";
import { pullHeading, USUAL_WORDS } from "@lazy/core/forge/words";
import { withFileNames } from "@lazy/core/prompts/attachments-prompt";
import { isFinished } from "@lazy/core/tasks/statuses";
import { describeSubmitted } from "@lazy/core/tasks/submitted-branch";
import type { TaskSummary, TaskView, TurnView } from "@lazy/core/tasks/views";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import { plural } from "@lazy/core/text/plural";
import { endsPlanning } from "@lazy/core/turns/planning";
import { allInput, describeCost, describeShare, type Usage } from "@lazy/core/turns/usage";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { journalLines, noteLines, raisedItemLines, reviewLines, section } from "../output/entries";
import { attachmentLines, fileLines } from "../output/files";
import { paint } from "../output/print";
import { type Cell, table } from "../output/table";
import { changesOf, nextStepLines, statusOf, taskTable, waitingFor } from "../output/task-lines";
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
  const { pull_request: pull, submitted_branch: submitted } = task;
  const facts: [string, Cell | null][] = [
    ["Status", statusOf(task)],
    ["Progress", task.cluster_progress ? describeProgress(task.cluster_progress) : null],
    ["Waiting", waitingFor(task)],
    ["Doing", task.progress],
    ["Plan", task.planning ? (task.plan_ready ? "waits for approval" : "comes first") : null],
    ["Type", task.type],
    ["Parent", task.parent],
    ["Issue", task.issue && (task.issue.url ?? `#${task.issue.number}`)],
    ["Schedule", task.schedule],
    ["Tags", task.tags.join(", ")],
    ["Owner", task.owner],
    ["Agent", [task.agent, task.model, task.effort].filter(Boolean).join(", ")],
    ["Runner", task.runner],
    ["Pairing", task.pairing?.by ?? null],
    ["Review", describeReview(task.review)],
    ["Branch", task.branch && `${task.branch} into ${task.target}`],
    ["Submitted", submitted && !isFinished(task.status) ? describeSubmitted(submitted, task.target) : null],
    ["Adopted", task.adopted && describeAdoption(task.adopted)],
    [
      pullHeading(pull?.forge ?? USUAL_WORDS),
      pull && [pull.url, `(${pull.state})`, pull.problem].filter(Boolean).join(" "),
    ],
    ["Checks", pull?.checks.map(({ name, state }) => `${name} ${state}`).join(", ") ?? null],
    ["Head", task.head],
    ["Changes", changesOf(task.diff_stat)],
    ["Check", describeOwnCheck(task)],
    ["Usage", describeUsage(task.usage)],
    [
      "Queue",
      task.last_accept?.queue ? describePlace(task.last_accept.queue, task.last_accept.target) : null,
    ],
    ["Landed as", task.last_accept?.commit ?? null],
    ["Page", task.url],
  ];
  const commits = task.commits.map(({ sha, message }) => `${sha.slice(0, 8)} ${message.split("\n")[0]}`);
  // The blockers and warnings have what remains of a refusal, but not why a landing is slow.
  const obstacles =
    task.last_accept?.state === "landing"
      ? task.last_accept.reasons
      : task.planning
        ? []
        : task.accept_blockers;
  const protectedFiles = task.protected_files.map(
    ({ path, change, approved }) => `${path} (${change}, ${approved ? "approved" : "not approved"})`,
  );
  const next = nextStepLines(task);
  return [
    paint("bold", `${task.code}: ${oneLine(task.goal)}`),
    ...table(
      null,
      facts.flatMap(([name, value]) => (value ? [[name, value]] : [])),
    ),
    ...section("Flags", task.evidence.flags.map(describeFlag).join("\n")),
    ...section("Prompt", task.prompt),
    ...attachmentLines(task.attachments),
    ...task.turns.flatMap((turn) => describeTurn(turn, endsPlanning(task.turns, turn))),
    ...section("Walkthrough", task.evidence.walkthrough.map(describeGroup).join("\n")),
    ...section("Commits", commits.join("\n")),
    ...fileLines(task.evidence.files),
    ...taskSection("Subtasks", task.children),
    ...taskSection("Left unfinished", task.left_unfinished),
    ...task.reviews.slice(-1).flatMap(reviewLines),
    ...section("Protected files", [...protectedFiles, task.protected_justification ?? []].flat().join("\n")),
    ...raisedItemLines(task.raised_items),
    ...(pull?.comments ?? []).flatMap(({ author, path, body, ignored }) =>
      section(
        `${author} on ${path ?? `the ${task.pull_request?.forge.pull}`}`,
        ignored ? `Not passed on. ${ignored}` : body,
      ),
    ),
    ...noteLines(task.comments.filter((note) => !note.raised_item && !note.from_forge)),
    ...journalLines(task.journal),
    ...task.drafts.flatMap((draft) => section("Your draft, not sent", withFileNames(draft))),
    ...section("In the way of an accept", obstacles.map(({ message }) => message).join("\n")),
    ...section(
      "Before you accept",
      (task.planning ? [] : task.accept_warnings).map(({ message }) => message).join("\n"),
    ),
    ...section(task.rejected ? "Rejected because" : "Closed because", task.close_reason),
    ...(next.length ? ["", ...next] : []),
  ];
}

function describeOwnCheck({ evidence: { check, check_command }, diff_stat }: TaskView): string | null {
  const stack =
    check?.result && check.stacked_with.length ? `, together with ${nameSome(check.stacked_with)}` : "";
  if (check) return describeCheck(check).replace(/^is /, "") + stack;
  return diff_stat.files === 0 ? null : check_command ? "not run yet" : "none is set, so nothing was run";
}

function describeGroup({ title, summary, paths, task, also_changed = [] }: WalkthroughGroup): string {
  const files = plural(paths.length + also_changed.length, "file");
  return `${title} (${task ? `${task}, ` : ""}${files})${summary && `: ${clip(summary, 160)}`}`;
}

function taskSection(title: string, tasks: TaskSummary[]): string[] {
  return tasks.length ? ["", paint("bold", title), ...taskTable(tasks).map((row) => `  ${row}`)] : [];
}

function describeReview(review: TaskView["review"]): string {
  return Object.entries(review)
    .map(
      ([key, { value, source, from }]) =>
        `${key} ${value} (${source === "ancestor" ? `from ${from}` : source === "task" ? "its own" : "settings"})`,
    )
    .join(", ");
}

function describeUsage(usage: Usage): string {
  const tokens = allInput(usage) + usage.output_tokens;
  if (!tokens) return "";
  return [
    `${plural(tokens, "token")}${usage.estimated_requests ? " (estimated)" : ""}`,
    describeCost(usage),
    ...(usage.cache_read_share === null
      ? []
      : [`${describeShare(usage.cache_read_share)} of input from the cache`]),
  ].join(", ");
}

function describeTurn(turn: TurnView, beganWork: boolean): string[] {
  const ending = turn.kind !== "work" && turn.ending === "undeclared" ? "done" : (turn.ending ?? "under way");
  const cause = turn.cause === "crash" ? "resume" : turn.cause.replace("_", " ");
  const about = [
    ending.replace("_", " "),
    `${beganWork ? "approved" : cause} by ${turn.started_by}`,
    describeUsage(turn.usage) || [],
    turn.ran_on ? `on ${turn.ran_on}` : [],
    turn.key_of ? `on the key of ${turn.key_of}` : [],
  ].flat();
  const parts = [
    turn.feedback?.replace(/^/gm, "> "),
    turn.report?.trim(),
    turn.final_note && `Final note: ${turn.final_note}`,
    turn.problem && `Problem: ${turn.problem}`,
    turn.snapshot?.summary,
    turn.refused_hosts.length > 0 &&
      `Refused hosts: ${turn.refused_hosts.join(", ")}. To allow one, add it to sandbox.allow_hosts.`,
    turn.uncommitted.length > 0 && `Not committed: ${turn.uncommitted.join(", ")}`,
  ];
  return section(
    `Turn ${turn.sequence} (${turn.kind === "plan" ? "plan, " : ""}${about.join(", ")})`,
    parts.filter(Boolean).join("\n\n") || "No report.",
  );
}
