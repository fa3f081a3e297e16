import { parseJson } from "@lazy/core/text/parse-json";
import { z } from "zod";
import { estimatedChars } from "./meter-size";
import { type Tokens, usageSchema } from "./meter-usage";

const text = z.string().optional().catch(undefined);
const list = z.array(z.unknown()).catch([]);

const reply = z.object({
  model: text,
  usage: usageSchema.optional().catch(undefined),
  error: z.unknown().optional(),
  /** What the model wrote, in Messages and in Responses. */
  content: list,
  output: list,
});

const chatWords = z
  .object({
    content: text,
    reasoning: text,
    reasoning_content: text,
    reasoning_details: list,
    tool_calls: z.array(z.object({ function: z.object({ arguments: text }) })).catch([]),
  })
  .transform(({ content, reasoning, reasoning_content, reasoning_details, tool_calls }) => ({
    words: [
      content,
      reasoning ?? reasoning_content,
      ...tool_calls.map((call) => call.function.arguments),
    ].join(""),
    hasItems: tool_calls.length + reasoning_details.length > 0,
  }))
  .catch({ words: "", hasItems: false });

const OUTPUT_EVENT = /^(response\.(output_|content_part|reasoning)|content_block_)/;

const eventSchema = reply.extend({
  type: text,
  message: reply.optional().catch(undefined),
  response: reply.optional().catch(undefined),
  delta: z
    .union([z.string(), z.object({ text, thinking: text, partial_json: text })])
    .optional()
    .catch(undefined),
  choices: z.array(z.object({ delta: chatWords, message: chatWords })).catch([]),
});

/** Opening a page that a search found has no fee. */
const searchCall = z.object({
  type: z.literal("web_search_call"),
  action: z.object({ type: z.literal("search") }).nullish(),
});

export type MeterEvent = {
  model?: string;
  /** Running totals. */
  tokens?: Tokens;
  /** No later event will report more. */
  isLast: boolean;
  /** The model is at work, though perhaps with no words to show, as while it reasons. */
  beginsOutput: boolean;
  /** How much the model wrote in this event. */
  characters: number;
  /** The size of all that it wrote, if this event holds that. */
  allCharacters: number;
  error?: unknown;
};

/** Reads a plain reply, or one event of a stream, of any protocol. */
export function readMeterEvent(json: string): MeterEvent | null {
  const parsed = parseJson(json);
  const event = eventSchema.safeParse(parsed).data;
  if (!event) return null;
  const { model, usage, error, content, output } = event.message ?? event.response ?? event;
  const written = [
    typeof event.delta === "string" ? event.delta : Object.values(event.delta ?? {}),
    event.choices.map(({ delta, message }) => delta.words + message.words),
  ];
  const searches = output.filter((item) => searchCall.safeParse(item).success).length;
  return {
    model: model?.slice(0, 200),
    tokens: usage && { ...usage, web_searches: Math.max(usage.web_searches, searches) },
    isLast: usage !== undefined && event.type !== "message_start",
    beginsOutput: OUTPUT_EVENT.test(event.type ?? "") || event.choices.some(({ delta }) => delta.hasItems),
    characters: written.flat().join("").length,
    allCharacters: estimatedChars([...content, ...output].map((item) => JSON.stringify(item)).join("")),
    error: error ?? (event.type === "error" ? parsed : undefined),
  };
}
