import { harmless } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { Failure } from "../failure";
import { sendTurnMessage } from "../input/send-message";
import { attachOption, draftOption, examples, TASK_HELP, withMessageOptions } from "../options";
import { endedTurn } from "../server/until-settled";
import { openSession } from "../session";

export function ask(parent: Command): void {
  withMessageOptions(parent.command("ask"), "question")
    .description("put a question to a task's agent in a read-only turn, and print the answer")
    .argument("<task>", TASK_HELP)
    .addOption(attachOption())
    .addOption(draftOption("question"))
    .addHelpText("after", examples('lazy ask fix-login -m "Why a cookie and not a header?"'))
    .action(async (code: string, _: unknown, command: Command) => {
      const asked = await sendTurnMessage(
        command,
        { code, kind: "ask" },
        async ({ api }, name, question) => ({
          ...name,
          turn: (await api.tasks.ask.mutate({ ...name, question })).turn,
        }),
      );
      const session = openSession(command);
      const turn = await endedTurn(session.api, asked);
      if (turn.report !== null)
        return session.answer({ ...turn, answer: turn.report }, [harmless(turn.report).trimEnd()]);
      const why = turn.problem ?? "The turn was stopped.";
      throw new Failure({
        code: "turn_failed",
        message: `There is no answer. ${why}\nYour question is kept in turn ${turn.sequence}.`,
      });
    });
}
