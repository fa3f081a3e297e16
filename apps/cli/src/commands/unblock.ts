import { endsPlanning } from "@lazy/core/turns/planning";
import type { Command } from "commander";
import { sendTurnMessage } from "../input/send-message";
import {
  type AgentOptions,
  attachOption,
  draftOption,
  examples,
  followOption,
  TASK_HELP,
  withAgentOptions,
  withMessageOptions,
} from "../options";
import { printNote } from "../output/print";
import { reportTurn } from "../server/follow-task";
import { openSession } from "../session";

export function unblock(parent: Command): void {
  withAgentOptions(withMessageOptions(parent.command("unblock"), "feedback"))
    .description(
      "send feedback and any waiting notes, and begin the next turn; approves a plan that is ready",
    )
    .argument("<task>", TASK_HELP)
    .option("--plan", "correct the plan, and do not approve it yet")
    .option("--no-plan", "begin the work, even if no plan is ready")
    .addOption(attachOption())
    .addOption(draftOption("feedback"))
    .addOption(followOption())
    .addHelpText(
      "after",
      examples(
        'lazy unblock fix-login -m "Keep the old URL working" --follow',
        "lazy unblock fix-login           # write it in your editor",
        'lazy unblock fix-login -m ""     # send only the waiting notes, answers or failed check',
        'lazy unblock fix-login --plan -m "Leave the schema alone"',
        "npm test 2>&1 | lazy unblock fix-login",
      ),
    )
    .action(
      async (
        code: string,
        { agent, model, effort, runner, plan, follow }: AgentOptions & { plan?: boolean; follow?: boolean },
        command: Command,
      ) => {
        const task = await sendTurnMessage(
          command,
          { code, kind: plan ? "plan" : "work" },
          ({ api }, name, feedback) =>
            api.tasks.unblock.mutate({
              ...name,
              feedback,
              agent,
              model,
              effort,
              runner,
              plan: plan ?? name.plan,
            }),
        );
        if (task.planning && !plan) printNote("This is another plan turn, and approves nothing.");
        if (endsPlanning(task.turns, task.turns.at(-1)))
          printNote(
            `${plan === false ? "The work begins" : "The plan is approved, and the work begins"}. To halt it: lazy stop ${task.code}`,
          );
        await reportTurn(openSession(command), task, follow);
      },
    );
}
