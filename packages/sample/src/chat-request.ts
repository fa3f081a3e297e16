import { z } from "zod";
import { plainText } from "./messages-request";
import type { Conversation } from "./script";

const functions = z.array(z.looseObject({ function: z.looseObject({ name: z.string() }) })).default([]);

export const chatRequestSchema = z.looseObject({
  model: z.string(),
  stream: z.boolean().default(false),
  stream_options: z.looseObject({ include_usage: z.boolean().optional() }).nullish(),
  tools: functions,
  messages: z
    .array(
      z.looseObject({
        role: z.string(),
        content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
        tool_calls: functions,
      }),
    )
    .min(1),
});

export type ChatRequest = z.infer<typeof chatRequestSchema>;

export function readChat({ model, tools, messages }: ChatRequest): Conversation {
  const prompts: string[] = [];
  const answers: string[] = [];
  const textOf = ({ content }: (typeof messages)[number]) => plainText.parse(content ?? "");
  for (const message of messages) {
    const { role, content } = message;
    if (role === "assistant" && textOf(message)) answers[prompts.length - 1] = textOf(message);
    if (role === "user")
      prompts.push(
        ...(Array.isArray(content) ? content.flatMap((part) => part.text ?? []) : [content ?? ""]),
      );
  }
  const sincePrompt = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  return {
    model,
    system: messages
      .filter(({ role }) => role === "system" || role === "developer")
      .map(textOf)
      .join("\n"),
    tools: tools.map((tool) => tool.function.name),
    prompts,
    prompt: prompts.at(-1) ?? "",
    answers,
    results: sincePrompt
      .filter(({ role }) => role === "tool")
      .map((one) => ({ output: textOf(one), is_error: false })),
    called: messages.flatMap(({ tool_calls }) => tool_calls.map((call) => call.function.name)),
  };
}
