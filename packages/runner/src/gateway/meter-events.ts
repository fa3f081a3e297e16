import type { ModelUsage } from "@lazy/core/turns/usage";
import { z } from "zod";
import { parseJson } from "./model-refusal";

export type Tokens = Omit<ModelUsage, "model" | "requests">;

const count = z.number().int().min(0).max(1e8).catch(0);
const text = z.string().optional().catch(undefined);

const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  input_tokens_details: z
    .object({ cached_tokens: count, cache_write_tokens: count })
    .catch({ cached_tokens: 0, cache_write_tokens: 0 }),
});

const reply = z.object({
  model: text,
  usage: usageSchema.optional().catch(undefined),
  error: z.unknown().optional(),
});
const eventSchema = reply.extend({
  type: text,
  message: reply.optional().catch(undefined),
  response: reply.optional().catch(undefined),
  delta: z
    .union([z.string(), z.object({ text, thinking: text, partial_json: text })])
    .optional()
    .catch(undefined),
});

export type MeterEvent = {
  model?: string;
  /** Running totals. */
  tokens?: Tokens;
  /** No later event will report more. */
  isLast: boolean;
  /** How much the model wrote in this event. */
  characters: number;
  error?: unknown;
};

/** Anthropic counts cached tokens beside its input, and OpenAI within it. */
function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  const { cached_tokens, cache_write_tokens } = usage.input_tokens_details;
  return {
    input_tokens: Math.max(0, usage.input_tokens - cached_tokens - cache_write_tokens),
    output_tokens: usage.output_tokens,
    cache_read_tokens: usage.cache_read_input_tokens + cached_tokens,
    cache_write_tokens: usage.cache_creation_input_tokens + cache_write_tokens,
  };
}

/** Reads a plain reply, or one event of a stream, of either API. */
export function readMeterEvent(json: string): MeterEvent | null {
  const parsed = parseJson(json);
  const event = eventSchema.safeParse(parsed).data;
  if (!event) return null;
  const { model, usage, error } = event.message ?? event.response ?? event;
  const written = typeof event.delta === "string" ? event.delta : Object.values(event.delta ?? {}).join("");
  return {
    model: model?.slice(0, 200),
    tokens: usage && tokensOf(usage),
    isLast: usage !== undefined && event.type !== "message_start",
    characters: written.length,
    error: error ?? (event.type === "error" ? parsed : undefined),
  };
}
