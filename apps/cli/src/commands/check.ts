import { randomUUID } from "node:crypto";
import { describeCheck } from "@lazy/core/evidence/checks";
import { oneLine } from "@lazy/core/text/harmless";
import { type Command, Option } from "commander";
import { exitCodeOf } from "../failure";
import { examples, TASK_HELP } from "../options";
import { paint } from "../output/print";
import { followCheck } from "../server/follow-check";
import { retryWhileDown } from "../server/retry-while-down";
import { openSession } from "../session";

export function check(parent: Command): void {
  parent
    .command("check")
    .description("run accept_check on a task's merge with its target, and land nothing")
    .argument("<task>", TASK_HELP)
    .option("--last", "show the task's latest check with its output, and run none")
    .addOption(
      new Option("--stop", "end the check that is running, also an accept's, with no result").conflicts(
        "last",
      ),
    )
    .addHelpText("after", examples("lazy check fix-login", "lazy check fix-login --last"))
    .action(async (code: string, options: { last?: boolean; stop?: boolean }, command: Command) => {
      const session = openSession(command);
      const name = await session.task(code);
      if (options.stop) {
        const answer = await session.api.checks.stop.mutate(name);
        return session.answer(answer, [answer.stopped ? "Stopped the check." : "No check is running."]);
      }
      const input = { ...name, idempotency_key: randomUUID() };
      const started = options.last
        ? null
        : await retryWhileDown(() => session.api.checks.start.mutate(input));
      const found = await followCheck(session, name, started?.id);
      const { head, target, onto, result } = found;
      const said = `The check of ${head.slice(0, 7)}, merged with ${target} at ${onto.slice(0, 7)}, ${describeCheck(found)}.`;
      session.answer(found, [
        "",
        ...(found.problem ? [oneLine(found.problem)] : []),
        paint(result === "passed" ? "green" : "red", oneLine(said)),
      ]);
      if (result === "failed") process.exitCode = exitCodeOf("not_acceptable");
    });
}
