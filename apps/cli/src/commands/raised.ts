import type { Resolution } from "@lazy/core/tasks/raised-items";
import { type Command, Option } from "commander";
import { keepingText } from "../input/keep-text";
import { readMessage } from "../input/send-message";
import { examples, type MessageOptions, withMessageOptions } from "../options";
import { raisedItemLines } from "../output/entries";
import { openSession } from "../session";

const WAYS: Record<Resolution, { about: string; what: string; needsWords: boolean }> = {
  respond: { about: "answer an item", what: "answer", needsWords: true },
  dismiss: { about: "set an item aside, with a reason", what: "reason", needsWords: true },
  acknowledge: { about: "mark an item as seen", what: "remark", needsWords: false },
  promote: { about: "make an item a task in the backlog", what: "remark", needsWords: false },
};

export function raised(parent: Command): void {
  const group = parent
    .command("raised")
    .description("list and resolve the questions and findings that agents raised")
    .addHelpText(
      "after",
      examples(
        "lazy raised",
        "lazy raised fix-login --all",
        'lazy raised respond 3f2a91c0b7de -m "Use the cookie"',
      ),
    );
  group
    .command("list", { isDefault: true })
    .description("list open items, oldest first")
    .argument("[task]", "only this task's")
    .option("--all", "resolved items too")
    .action(async (task: string | undefined, { all }: { all?: boolean }, command: Command) => {
      const session = openSession(command);
      const items = await session.api.raised.list.query({ project: await session.project(), task, all });
      session.answer(items, items.length ? raisedItemLines(items).slice(1) : ["Nothing is open."]);
    });
  for (const resolution of Object.keys(WAYS) as Resolution[]) resolve(group, resolution);
}

function resolve(group: Command, resolution: Resolution): void {
  const { about, what, needsWords } = WAYS[resolution];
  const command = withMessageOptions(group.command(resolution), what)
    .description(about)
    .argument("<id>", "the item's id");
  if (resolution === "promote") command.option("--subtask", "put it under the item's task, not beside it");
  if (resolution === "dismiss")
    command.addOption(new Option("--reason <reason>", "the same as -m").conflicts(["message", "file"]));
  command.action(
    async (item_id: string, options: MessageOptions & { subtask?: boolean; reason?: string }) => {
      const given = options.reason ?? options.message;
      const message = given ?? (needsWords || options.file ? await readMessage(what, options) : "");
      await keepingText(what, message, async () => {
        const session = openSession(command);
        const promote_to = options.subtask ? "subtask" : "peer";
        const task = await session.api.raised.resolve.mutate({
          project: await session.project(),
          item_id,
          resolution,
          message,
          promote_to,
        });
        const item = task.raised_items.find(({ id }) => id === item_id);
        const next = task.actions.includes("unblock")
          ? ` Tell the agent now with \`lazy unblock ${task.code}${task.planning ? " --plan" : ""} -m ""\`.`
          : "";
        session.answer(item, [
          `The item is ${item?.status === "responded" ? "answered" : item?.status}${item?.promoted_to ? ` to ${item.promoted_to}` : ""}.${next}`,
        ]);
      });
    },
  );
}
