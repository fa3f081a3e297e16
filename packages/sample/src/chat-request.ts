import { z } from "zod";
import { plainText } from "./messages-request";
import type { Conversation, ToolResult } from "./script";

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

export function readChat(request: ChatRequest): Conversation {
  const system: string[] = [];
  const prompts: string[] = [];
  const answers: string[] = [];
  const called: string[] = [];
  let results: ToolResult[] = [];
  for (const { role, content, tool_calls } of request.messages) {
    const text = plainText.parse(content ?? "");
    called.push(...tool_calls.map((call) => call.function.name));
    if (role === "tool") results.push({ output: text, is_error: false });
    if (role === "system" || role === "developer") system.push(text);
    if (role === "assistant" && text) answers[prompts.length - 1] = text;
    if (role !== "user") continue;
    prompts.push(...(Array.isArray(content) ? content.flatMap((part) => part.text ?? []) : [text]));
    results = [];
  }
  const tools = request.tools.map((tool) => tool.function.name);
  const prompt = prompts.at(-1) ?? "";
  return {
    model: request.model,
    system: system.join("\n"),
    tools,
    prompts,
    prompt,
    answers,
    results,
    called,
  };
}
