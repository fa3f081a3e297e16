import { leftByClose } from "@lazy/core/forge/adoption";
import { isRunning } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { nameSome } from "@lazy/core/text/name-some";
import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { examples, TASK_HELP } from "../options";
import { atRest } from "../server/until-settled";
import { openSession } from "../session";

type Options = { reason?: string; stopChildren?: boolean };

function closeCommand(
  name: "close" | "reject",
  done: string,
  description: string,
): (parent: Command) => void {
  return (parent) =>
    parent
      .command(name)
      .description(description)
      .argument("<task>", TASK_HELP)
      .option("--reason <reason>", "why")
      .option("--stop-children", "stop the subtasks at work below it, which otherwise go on")
      .addHelpText("after", examples(`lazy ${name} fix-login --reason "Fixed by hand"`))
      .action(async (code: string, { reason, stopChildren }: Options, command: Command) => {
        const asked = await keepingText("reason", reason, async () => {
          const { api, task } = openSession(command);
          return api.tasks[name].mutate({ ...(await task(code)), reason, stop_children: stopChildren });
        });
        const session = openSession(command);
        const task = await atRest(session.api, asked);
        const kept = leftByClose(task);
        session.answer(task, [`${done} ${task.code}.`, ...(kept ? [kept] : []), ...leftLines(task)]);
      });
}

function leftLines({ left_unfinished: left }: TaskView): string[] {
  if (left.length === 0) return [];
  const running = left.filter(({ status }) => isRunning(status)).map(({ code }) => code);
  return [
    `Its unfinished subtasks have moved up a level: ${nameSome(left.map(({ code }) => code))}.`,
    ...(running.length
      ? [`Still running: ${nameSome(running)}. Stop each with lazy stop TASK --with-children.`]
      : []),
  ];
}

export const close = closeCommand("close", "Closed", "give a task up, keeping its branch and history");
export const reject = closeCommand(
  "reject",
  "Rejected",
  "turn a task's work down, keeping its branch and history",
);
