import { oneLine } from "@lazy/core/text/harmless";
import { isSyncResolved } from "@lazy/core/turns/next-step";
import type { Command } from "commander";
import { Failure } from "../failure";
import { examples, TASK_HELP } from "../options";
import { printNote } from "../output/print";
import { endedTurn } from "../server/until-settled";
import { openSession } from "../session";

export function sync(parent: Command): void {
  parent
    .command("sync")
    .description("merge a task's target into its branch; its agent resolves any conflict")
    .argument("<task>", TASK_HELP)
    .addHelpText("after", examples("lazy sync fix-login"))
    .action(async (code: string, _: unknown, command: Command) => {
      const session = openSession(command);
      const { api } = session;
      const name = await session.task(code);
      const merged: string[] = [];
      const conflicts: string[] = [];
      for (let isDone = false; !isDone; ) {
        const { conflict, turn, ...clean } = await api.tasks.sync.mutate(name);
        merged.push(...clean.merged);
        isDone = conflict?.is_last ?? true;
        if (!conflict || !turn) continue;
        printNote(
          oneLine(
            `${conflict.from} conflicts in ${conflict.paths.join(", ")}. The agent is resolving that in turn ${turn}.`,
          ),
        );
        const { ending, problem } = await endedTurn(api, { ...name, turn });
        if (!isSyncResolved(ending))
          throw new Failure({ code: "turn_failed", message: problem ?? "The sync was stopped." });
        merged.push(conflict.from);
        conflicts.push(...conflict.paths);
      }
      const task = await api.tasks.show.query(name);
      const said = merged.length
        ? `Merged ${merged.join(" and ")} into ${task.code}.`
        : `${task.code} is up to date.`;
      session.answer({ ...task, merged, conflicts }, [oneLine(said)]);
    });
}
