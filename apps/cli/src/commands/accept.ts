import { LIMITS } from "@lazy/core/limits";
import type { AcceptView } from "@lazy/core/tasks/views";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { examples, TASK_HELP } from "../options";
import { printNote } from "../output/print";
import { rideOut } from "../server/ride-out";
import { openSession } from "../session";

export function accept(parent: Command): void {
  parent
    .command("accept")
    .description("land a task's work on its target, as one commit")
    .argument("<task>", TASK_HELP)
    .option("--head <sha>", "refuse if the branch is no longer at the commit that you reviewed")
    .addHelpText("after", examples("lazy accept fix-login", "lazy accept fix-login --head 3f2a91c"))
    .action(async (code: string, { head }: { head?: string }, command: Command) => {
      const session = openSession(command);
      const name = await session.task(code);
      let accepted: AcceptView = await session.api.tasks.accept.mutate({ ...name, head });
      const question = { ...name, accept_id: accepted.id, timeout_ms: LIMITS.longestWaitMs };
      while (accepted.state === "landing") {
        accepted = await rideOut(() => session.api.tasks.awaitAccept.query(question));
        if (accepted.state === "landing")
          printNote(["Still landing.", ...accepted.reasons.map(({ message }) => message)].join(" "));
      }
      session.answer(accepted, [
        oneLine(`Accepted ${code}: ${accepted.commit?.slice(0, 8)} is on ${accepted.target}.`),
      ]);
    });
}
