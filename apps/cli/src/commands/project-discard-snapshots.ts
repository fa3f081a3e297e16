import type { Command } from "commander";
import { examples } from "../options";
import { openSession } from "../session";

export function projectDiscardSnapshots(parent: Command): void {
  parent
    .command("discard-snapshots")
    .description("make every worker and connector run the project's install again")
    .addHelpText("after", examples("lazy project discard-snapshots --project acme/shop"))
    .action(async (_: unknown, command: Command) => {
      const session = openSession(command);
      const project = await session.project();
      await session.api.projects.discardSnapshots.mutate({ project });
      session.answer({ project }, [
        `Discarded the snapshots of ${project}. Its next turns and checks install afresh.`,
      ]);
    });
}
