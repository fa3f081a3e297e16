import { isFailure, isSettled } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { Failure } from "../failure";
import { printJsonLine, printLines, printNote } from "../output/print";
import { outcomeLines } from "../output/task-lines";
import { transcriptPrinter } from "../output/transcript";
import type { Session } from "../session";
import { retryWhileDown } from "./retry-while-down";

/** Prints the transcript from that turn on, each event once, until the task is at rest. */
export async function followTask(
  { api, json }: Session,
  task: TaskView,
  firstTurn: number,
): Promise<TaskView> {
  const printer = transcriptPrinter();
  let after = 0;
  const stream = (reached: () => void): Promise<TaskView> =>
    new Promise((resolve, reject) => {
      const end = (settle: () => void): void => {
        settle();
        subscription.unsubscribe();
      };
      const subscription = api.tasks.live.subscribe(
        { project: task.project, task: task.id, after },
        {
          onData({ data: update }) {
            reached();
            if (update.kind === "task") {
              if (!json) printer.waiting(update.task.waits_for);
              if (isSettled(update.task)) end(() => resolve(update.task));
              return;
            }
            for (const entry of update.entries) {
              after = entry.seq;
              if (entry.turn < firstTurn) continue;
              if (json) printJsonLine(entry);
              else printer.entry(entry);
            }
          },
          onConnectionStateChange: ({ error }) => error && end(() => reject(error)),
          onError: reject,
          onComplete: () =>
            reject(new Failure({ code: "unreachable", message: "Lazy ended the stream. Try again." })),
        },
      );
    });

  const settled = await retryWhileDown(stream);
  printer.endLine();
  if (json) printJsonLine({ task: settled });
  else printLines(["", ...outcomeLines(settled)]);
  return settled;
}

/** Prints the result of a command that has just queued a turn. */
export async function reportTurn(session: Session, task: TaskView, follow?: boolean): Promise<void> {
  const turn = task.turns.length;
  const queued = `${task.code}: turn ${turn} is queued.`;
  if (!follow && !session.json && task.waits_for) printNote(task.waits_for);
  if (!follow)
    return session.answer(task, [`${queued} Follow it with \`lazy watch ${task.code}\`.`, task.url]);
  if (!session.json) printLines([queued, task.url]);
  const { ending } = await followTask(session, task, turn);
  if (!isFailure(ending)) return;
  throw new Failure({
    code: "turn_failed",
    message: `The turn ${ending}. Continue it with \`lazy resume ${task.code}\`.`,
  });
}
