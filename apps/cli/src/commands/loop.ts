import { createInterface } from "node:readline";
import { isFinished, isSettled } from "@lazy/core/tasks/statuses";
import { normaliseTag } from "@lazy/core/tasks/tags";
import type { TaskView } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { failureOf, invalid } from "../failure";
import { writeInEditor } from "../input/editor";
import { keepingText } from "../input/keep-text";
import { examples } from "../options";
import { raisedItemLines } from "../output/entries";
import { patchLines } from "../output/patch";
import { paint, printFailure, printLines } from "../output/print";
import { indented, outcomeLines, taskTable } from "../output/task-lines";
import { followTask } from "../server/follow-task";
import { untilLanded } from "../server/until-landed";
import { openSession, type Session } from "../session";

/** Resolves to null once the terminal has closed. */
type Ask = (question: string) => Promise<string | null>;

const MENU = "[d]iff, [f]eedback, [a]ccept, [r]eject, [s]kip or [q]uit? ";
const PLAN_MENU = "[a]pprove the plan, [f]eedback on it, [r]eject, [s]kip or [q]uit? ";

export function loop(program: Command): void {
  program
    .command("loop")
    .description("run tasks one after another, and decide on each as it comes back")
    .argument("[tasks...]", "the queue (default: the backlog's top-level tasks, oldest first)")
    .option("--parent <task>", "take the queue from this task's open subtasks")
    .option("--tag <tag>", "only tasks with this tag")
    .addHelpText(
      "after",
      examples("lazy loop", "lazy loop fix-login export", "lazy loop --parent api-review"),
    )
    .action(async (named: string[], options: { parent?: string; tag?: string }, command: Command) => {
      if (!process.stdin.isTTY)
        throw invalid(
          "lazy loop asks what to do with each task, so it needs a terminal. To run unattended, create a cluster.",
        );
      const session = openSession(command);
      const project = await session.project();
      const listed = named.length
        ? []
        : await session.api.tasks.list.query({ project, parent: options.parent });
      const fitting = listed
        .filter(({ status, parent }) =>
          options.parent ? !isFinished(status) : status === "backlog" && !parent,
        )
        .filter(({ tags }) => !options.tag || tags.includes(normaliseTag(options.tag)));
      const queue = await Promise.all(
        [...named, ...fitting.map(({ code }) => code).reverse()].map((task) =>
          session.api.tasks.show.query({ project, task }),
        ),
      );

      const input = createInterface({ input: process.stdin, terminal: false });
      const lines = input[Symbol.asyncIterator]();
      const ask: Ask = async (question) => {
        process.stdout.write(paint("bold", question));
        return (await lines.next()).value ?? null;
      };
      try {
        for (const [at, task] of queue.entries()) {
          printLines([
            "",
            paint("bold", `${at + 1} of ${queue.length}: ${task.code}: ${oneLine(task.goal)}`),
          ]);
          if ((await reviewTask({ ...session, json: false }, task, ask)) === "quit") break;
        }
      } finally {
        input.close();
      }
      const after = await Promise.all(
        queue.map(({ id }) => session.api.tasks.show.query({ project, task: id })),
      );
      session.answer(
        after,
        after.length
          ? ["", ...taskTable(after)]
          : ["The queue is empty. Name tasks, or put some in the backlog."],
      );
    });
}

async function reviewTask(session: Session, queued: TaskView, ask: Ask): Promise<"next" | "quit"> {
  const { tasks } = session.api;
  const name = { project: queued.project, task: queued.id };
  const follow = (task: TaskView) => followTask(session, task, task.turns.length);
  const orSay = (error: unknown) => {
    printFailure(failureOf(error), false);
    return tasks.show.query(name);
  };
  let task = await tasks.show.query(name);
  if (task.status === "backlog") task = await tasks.start.mutate(name).then(follow).catch(orSay);
  else if (!isSettled(task)) task = await follow(task);
  else
    printLines([
      ...indented(task.turns.findLast(({ report }) => report)?.report ?? ""),
      ...outcomeLines(task),
    ]);

  while (!isFinished(task.status)) {
    printLines(raisedItemLines(task.raised_items.filter(({ status }) => status === "open")));
    const choice = ((await ask(task.plan_ready ? PLAN_MENU : MENU)) ?? "q").trim().charAt(0).toLowerCase();
    if (choice === "q" || choice === "s") return choice === "q" ? "quit" : "next";
    const { base, head } = task;
    try {
      if (choice === "d")
        printLines(patchLines((await tasks.patch.query({ ...name, base, head })).patch || "No changes."));
      if (choice === "r") {
        const reason = await ask("Why? ");
        if (reason === null) return "quit";
        task = await tasks.reject.mutate({ ...name, reason });
      }
      if (choice === "f") {
        const typed = await ask("Feedback, or Enter for your editor: ");
        if (typed === null) return "quit";
        const feedback = typed.trim() || (await writeInEditor("feedback"));
        task = await follow(
          await keepingText("feedback", feedback, () =>
            tasks.unblock.mutate({ ...name, feedback, plan: task.planning }),
          ),
        );
      }
      if (choice === "a" && task.plan_ready) {
        task = await follow(
          await tasks.unblock.mutate({ ...name, feedback: "", plan_turn: task.plan?.turn }),
        );
      } else if (choice === "a") {
        const { commit, target } = await untilLanded(
          session.api,
          name,
          (await tasks.accept.mutate({ ...name, head })).id,
        );
        printLines([oneLine(`Accepted: ${commit?.slice(0, 8)} is on ${target}.`)]);
        return "next";
      }
    } catch (error) {
      task = await orSay(error);
    }
  }
  return "next";
}
