import type { Command } from "commander";
import { writeInEditor } from "../input/editor";
import { keepingText } from "../input/keep-text";
import { readText } from "../input/read-text";
import { uploadFiles } from "../input/upload-files";
import {
  type AgentOptions,
  type AttachOptions,
  attachOption,
  examples,
  type PromptOptions,
  type ReviewOptions,
  repeated,
  reviewChoice,
  TASK_HELP,
  withAgentOptions,
  withPromptOptions,
  withReviewOptions,
} from "../options";
import { attachmentLines } from "../output/files";
import { openSession } from "../session";

export function edit(parent: Command): void {
  const goal = parent.command("edit").option("--goal <goal>", "what is to be done, in one line");
  withReviewOptions(withAgentOptions(withPromptOptions(goal)))
    .description("change a task; it counts from the next turn")
    .argument("<task>", TASK_HELP)
    .addOption(attachOption())
    .option("--detach <name>", "remove one of its attachments; repeat it for more", repeated)
    .addHelpText(
      "after",
      examples(
        "lazy edit fix-login              # the prompt, in your editor",
        "lazy edit fix-login --agent codex --effort high",
      ),
    )
    .action(
      async (
        code: string,
        options: AgentOptions &
          PromptOptions &
          ReviewOptions &
          AttachOptions & { goal?: string; detach?: string[] },
        command: Command,
      ) => {
        const { file, attach, detach, ...fields } = options;
        let prompt = file === undefined ? fields.prompt : await readText(file);
        let expected: { prompt: string } | undefined;
        if (Object.keys(options).length === 0 && process.stdin.isTTY) {
          const { api, task } = openSession(command);
          expected = { prompt: (await api.tasks.show.query(await task(code))).prompt };
          prompt = await writeInEditor("prompt", expected.prompt);
        }
        await keepingText("prompt", prompt, async () => {
          const session = openSession(command);
          const task = await session.api.tasks.edit.mutate({
            ...(await session.task(code)),
            ...fields,
            ...reviewChoice(fields),
            prompt,
            expected,
            attachments: await uploadFiles(session, attach),
            remove_attachments: detach,
          });
          // A file may have got another name, beside one that had its own.
          const files = attach || detach ? attachmentLines(task.attachments) : [];
          session.answer(task, [`Edited ${task.code}.`, ...files]);
        });
      },
    );
}
