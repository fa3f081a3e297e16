import { z } from "zod";

const textBlocks = z.array(z.looseObject({ text: z.string().optional() }));
const plainText = z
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

export type ToolResult = { output: string; is_error: boolean };

/** A request to the model, as a script reads it. */
export type Conversation = {
  model: string;
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** All that the user has said, oldest first, without the reminders that the agent's CLI adds. */
  prompts: string[];
  /** The last of `prompts`. */
  prompt: string;
  /** The results of the tool calls made since `prompt`. */
  results: ToolResult[];
  /** The names of all tools called so far. */
  called: string[];
};

export function readConversation(request: z.infer<typeof messagesRequestSchema>): Conversation {
  const prompts: string[] = [];
  const called: string[] = [];
  let results: ToolResult[] = [];
  for (const { role, content } of request.messages) {
    const blocks: z.infer<typeof blockSchema>[] =
      typeof content === "string" ? [{ type: "text", text: content }] : content;
    for (const block of blocks) {
      if (block.type === "tool_use") called.push(block.name ?? "");
      if (block.type === "tool_result")
        results.push({ output: block.content ?? "", is_error: block.is_error ?? false });
      if (role === "user" && block.text && !block.text.trimStart().startsWith("<system-reminder>")) {
        prompts.push(block.text);
        results = [];
      }
    }
  }
  const { model, system } = request;
  const tools = request.tools.map((tool) => tool.name);
  return { model, system, tools, prompts, prompt: prompts.at(-1) ?? "", results, called };
}
