import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import { z } from "zod";
import type { Answered } from "./harness";
import { toolCallEvent } from "./tool-calls";

const resultContent = z.union([
  z.string(),
  z
    .array(z.object({ type: z.string(), text: z.string().optional() }))
    .transform((blocks) => blocks.map((block) => block.text ?? `[${block.type}]`).join("\n")),
]);

const blockSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("thinking"), thinking: z.string() }),
  z.object({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
  }),
  z.object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: resultContent.catch(""),
    is_error: z.boolean().catch(false),
  }),
]);
const blocks = z.array(blockSchema.nullable().catch(null)).catch([]);

const lineSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    error_status: z.number().nullish(),
    attempt: z.number().optional(),
  }),
  z.object({
    type: z.literal("assistant"),
    uuid: z.string().regex(/^[\w-]{1,100}$/),
    session_id: z.string().regex(/^[\w-]{1,100}$/),
    parent_tool_use_id: z.string().nullish(),
    message: z.object({ model: z.string(), content: blocks }),
  }),
  z.object({ type: z.literal("user"), message: z.object({ content: blocks }) }),
  z.object({
    type: z.literal("result"),
    is_error: z.boolean(),
    result: z.string().optional(),
    errors: z.array(z.string()).catch([]),
    num_turns: z.number().catch(0),
  }),
]);

export type ClaudeResult = { isError: boolean; isTooLong: boolean; text: string };
export type ClaudeLine = {
  events: TranscriptEvent[];
  started?: boolean;
  answered?: Answered;
  isFromSubagent?: boolean;
  result?: ClaudeResult;
};

function toEvents(block: z.infer<typeof blockSchema> | null): TranscriptEvent[] {
  switch (block?.type) {
    case "text":
      return block.text.trim() ? [{ type: "text", text: block.text }] : [];
    case "thinking":
      return block.thinking.trim() ? [{ type: "thinking", text: block.thinking }] : [];
    case "tool_use":
      return [toolCallEvent(block.id, block.name, block.input)];
    case "tool_result":
      return [
        { type: "tool_result", id: block.tool_use_id, output: block.content, is_error: block.is_error },
      ];
    default:
      return [];
  }
}

function systemNotice(line: {
  subtype: string;
  error_status?: number | null;
  attempt?: number;
}): TranscriptEvent[] {
  if (line.subtype === "compact_boundary")
    return [{ type: "notice", level: "info", text: "The conversation was summarised to make room." }];
  // The gateway ends the turn on a refused key, so no retry follows.
  if (line.subtype !== "api_retry" || line.error_status === 401 || line.error_status === 403) return [];
  const what = line.error_status ? `answered ${line.error_status}` : "did not answer";
  return [
    {
      type: "notice",
      level: "warning",
      text: `The model API ${what}. Trying again (attempt ${line.attempt ?? 1}).`,
    },
  ];
}

/** Reads one line of `--output-format stream-json`. Kinds of line that Lazy has no use for give nothing. */
export function readClaudeLine(json: unknown): ClaudeLine {
  const line = lineSchema.safeParse(json).data;
  switch (line?.type) {
    case "system":
      return { events: systemNotice(line), started: line.subtype === "init" };
    case "assistant":
      // The CLI prints its own errors as the model's messages, and repeats them in the result.
      if (line.message.model === "<synthetic>") return { events: [] };
      return {
        events: line.message.content.flatMap(toEvents),
        answered: { conversationId: line.session_id, mark: line.uuid },
        isFromSubagent: Boolean(line.parent_tool_use_id),
      };
    case "user":
      return {
        events: line.message.content.filter((block) => block?.type === "tool_result").flatMap(toEvents),
      };
    case "result": {
      const said = line.result ?? line.errors.join("\n");
      const isTooLong = line.num_turns <= 1 && /^prompt is too long/i.test(said);
      return { events: [], result: { isError: line.is_error, isTooLong, text: said } };
    }
    default:
      return { events: [] };
  }
}
