import type { Command } from "commander";
import { sendMessage } from "../input/send-message";
import { uploadFiles } from "../input/upload-files";
import { type AttachOptions, attachOption, examples, TASK_HELP, withMessageOptions } from "../options";

export function comment(parent: Command): void {
  withMessageOptions(parent.command("comment"), "note")
    .description("leave a note for the agent, without starting a turn")
    .argument("<task>", TASK_HELP)
    .option("--edit <id>", "replace the text of a note of yours that the agent has not been shown")
    .addOption(attachOption())
    .addHelpText(
      "after",
      examples(
        'lazy comment fix-login -m "The old URL is in the docs too"',
        'lazy comment fix-login --edit 3f2a91c0b7de -m "…"',
      ),
    )
    .action((code: string, { edit, attach }: AttachOptions & { edit?: string }, command: Command) =>
      sendMessage(command, "note", async (session, message) => {
        const { id } = await session.api.tasks.comment.mutate({
          ...(await session.task(code)),
          message,
          edit,
          attachments: await uploadFiles(session, attach),
        });
        session.answer({ id, content: message, delivered_in_turn: null, read_at: null }, [
          `Saved note ${id}. A running work turn gets it, with Claude Code or Codex at its next request; otherwise it goes with the next start or unblock.`,
        ]);
      }),
    );
}
