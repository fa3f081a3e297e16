import { GATES, type Gate } from "@lazy/core/accept/gates";
import { describeFlag, isSeriousFlag } from "@lazy/core/evidence/flags";
import { oneLine } from "@lazy/core/text/harmless";
import type { Command } from "commander";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { examples, type MessageOptions, repeated, TASK_HELP, withMessageOptions } from "../options";
import { printNote } from "../output/print";
import { untilLanded } from "../server/until-landed";
import { openSession } from "../session";

type Options = MessageOptions & {
  head?: string;
  approveFile?: string[];
  overrideReview?: boolean;
  overrideCheck?: boolean;
  overrideSecret?: boolean;
  overrideMarkers?: boolean;
  reason?: string;
};

export function accept(parent: Command): void {
  withMessageOptions(parent.command("accept"), "commit's message, in place of the task's own")
    .description("land a task's work on its target")
    .argument("<task>", TASK_HELP)
    .option("--head <sha>", "refuse if the branch is no longer at the commit that you reviewed")
    .option("--approve-file <path>", "approve the change to a protected file; repeat it for more", repeated)
    .option("--override-review", "accept although a review holds it; this is recorded")
    .option("--override-check", "accept without accept_check; this is recorded")
    .option("--override-secret", "accept although it gives away a secret of the project; this is recorded")
    .option("--override-markers", "accept although it holds conflict markers; this is recorded")
    .option("--reason <reason>", "why you override, for the journal")
    .addHelpText(
      "after",
      examples(
        "lazy accept fix-login",
        'lazy accept fix-login -m "Keep the session on redirect"',
        "lazy accept fix-login --head 3f2a91c --approve-file lazy.toml",
      ),
    )
    .action(async (code: string, options: Options, command: Command) => {
      const { head, reason, approveFile = [] } = options;
      const overrides: Record<Gate, boolean | undefined> = {
        review: options.overrideReview,
        check: options.overrideCheck,
        secret: options.overrideSecret,
        markers: options.overrideMarkers,
      };
      const message = options.file === undefined ? options.message : await readText(options.file);
      const { session, name, accept_warnings, asked } = await keepingText(
        "commit message",
        message,
        async () => {
          const session = openSession(command);
          const name = await session.task(code);
          const { accept_warnings, evidence } = await session.api.tasks.show.query(name);
          for (const flag of evidence.flags)
            if (isSeriousFlag(flag.code)) printNote(`Flag: ${describeFlag(flag)}`);
          for (const { message } of accept_warnings) printNote(`Warning: ${message}`);
          const asked = await session.api.tasks.accept.mutate({
            ...name,
            head,
            message,
            reason,
            approve_files: approveFile.map((path) => ({ path })),
            override: GATES.filter((gate) => overrides[gate]),
          });
          return { session, name, accept_warnings, asked };
        },
      );
      const accepted = await untilLanded(session.api, name, asked.id);
      const told = new Set(accept_warnings.map(({ code }) => code));
      for (const { code, message } of accepted.warnings)
        if (!told.has(code)) printNote(`Warning: ${message}`);
      session.answer(accepted, [
        oneLine(`Accepted ${code}: ${accepted.commit?.slice(0, 8)} is on ${accepted.target}.`),
      ]);
    });
}
