import { z } from "zod";
import type { Conversation, ToolResult } from "./script";

const textBlocks = z.array(z.looseObject({ text: z.string().optional() }));
export const plainText = z
  .union([z.string(), textBlocks])
  .transform((value) => (typeof value === "string" ? value : value.map((b) => b.text ?? "").join("\n")));

const blockSchema = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  content: plainText.optional().catch(undefined),
  is_error: z.boolean().optional(),
});

export const messagesRequestSchema = z.looseObject({
  model: z.string(),
  stream: z.boolean().default(false),
  system: plainText.default(""),
  tools: z.array(z.looseObject({ name: z.string() })).default([]),
  messages: z
    .array(z.looseObject({ role: z.string(), content: z.union([z.string(), z.array(blockSchema)]) }))
    .min(1),
});

/** What Claude Code adds by itself, or passes on in the middle of its work. */
const ADDED = /^\s*(<system-reminder>|\[Image[: ]|The user sent a new message while you were working)/;

export function readMessages(request: z.infer<typeof messagesRequestSchema>): Conversation {
  const prompts: string[] = [];
  const answers: string[] = [];
  const called: string[] = [];
  let results: ToolResult[] = [];
  for (const { role, content } of request.messages) {
    const blocks: z.infer<typeof blockSchema>[] =
      typeof content === "string" ? [{ type: "text", text: content }] : content;
    for (const block of blocks) {
      if (block.type === "tool_use") called.push(block.name ?? "");
      if (block.type === "tool_result")
        results.push({ output: block.content ?? "", is_error: block.is_error ?? false });
      if (role === "assistant" && block.text) answers[prompts.length - 1] = block.text;
      if (role === "user" && block.text && !ADDED.test(block.text)) {
        prompts.push(block.text);
        results = [];
      }
    }
  }
  const { model, system } = request;
  const tools = request.tools.map((tool) => tool.name);
  return { model, system, tools, prompts, prompt: prompts.at(-1) ?? "", answers, results, called };
}
