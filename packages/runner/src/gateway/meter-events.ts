import { z } from "zod";
import { type Tokens, usageSchema } from "./meter-usage";
import { parseJson } from "./model-refusal";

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
    tool_calls: z.array(z.object({ function: z.object({ arguments: text }) })).catch([]),
  })
  .transform(({ content, reasoning, reasoning_content, tool_calls }) =>
    [content, reasoning ?? reasoning_content, ...tool_calls.map((call) => call.function.arguments)].join(""),
  )
  .catch("");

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
    event.choices.map(({ delta, message }) => delta + message),
  ];
  const searches = output.filter((item) => searchCall.safeParse(item).success).length;
  return {
    model: model?.slice(0, 200),
    tokens: usage && { ...usage, web_searches: Math.max(usage.web_searches, searches) },
    isLast: usage !== undefined && event.type !== "message_start",
    characters: written.flat().join("").length,
    allCharacters: [...content, ...output].map((item) => JSON.stringify(item)).join("").length,
    error: error ?? (event.type === "error" ? parsed : undefined),
  };
}
