import { z } from "zod";
import { plainText } from "./messages-request";
import type { Conversation, ToolResult } from "./script";

const named = z.looseObject({ name: z.string().optional() });
const toolsSchema = z.array(named.extend({ tools: z.array(named).optional() })).default([]);

const itemSchema = z.looseObject({
  type: z.string().default("message"),
  role: z.string().optional(),
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  namespace: z.string().optional(),
  name: z.string().optional(),
  output: plainText.optional(),
  /** Codex declares its newer models' tools in the input. */
  tools: toolsSchema,
});

export const responsesRequestSchema = z.looseObject({
  model: z.string(),
  stream: z.boolean().default(false),
  instructions: z.string().nullish(),
  tools: toolsSchema,
  input: z.array(itemSchema).min(1),
});

/** User messages that Codex adds by itself. */
const ADDED = /^(# AGENTS\.md instructions|<(environment_context|turn_aborted|hook_prompt|skill)\b)/;

function fullName(namespace: string | undefined, name = ""): string {
  return namespace && namespace !== "functions" ? `${namespace}__${name}` : name;
}

export function readResponses(request: z.infer<typeof responsesRequestSchema>): Conversation {
  const system = request.instructions ? [request.instructions] : [];
  const prompts: string[] = [];
  const answers: string[] = [];
  const called: string[] = [];
  let results: ToolResult[] = [];
  for (const { type, role, content, namespace, name, output } of request.input) {
    if (type.endsWith("_call")) called.push(fullName(namespace, name));
    if (type.endsWith("_call_output")) results.push({ output: output ?? "", is_error: false });
    if (type !== "message") continue;
    for (const { text = "" } of typeof content === "string" ? [{ text: content }] : (content ?? [])) {
      if (role === "assistant") answers[prompts.length - 1] = text;
      else if (role !== "user" || ADDED.test(text)) system.push(text);
      else {
        prompts.push(text);
        results = [];
      }
    }
  }
  const tools = [...request.tools, ...request.input.flatMap((item) => item.tools)].flatMap(
    (entry) => entry.tools?.map((tool) => fullName(entry.name, tool.name)) ?? entry.name ?? [],
  );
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
