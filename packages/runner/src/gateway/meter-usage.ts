import type { Counts } from "@lazy/core/turns/usage";
import { z } from "zod";

export const TOKEN_KINDS = [
  "input_tokens",
  "output_tokens",
  "cache_read_tokens",
  "cache_write_tokens",
  "cache_write_1h_tokens",
] as const satisfies (keyof Counts)[];

export type Tokens = Record<(typeof TOKEN_KINDS)[number] | "web_searches", number>;

const count = z.number().int().min(0).max(1e8).catch(0);
const cacheDetails = z
  .object({ cached_tokens: count, cache_write_tokens: count })
  .catch({ cached_tokens: 0, cache_write_tokens: 0 });

/** The fields of all three protocols: a gateway that translates between them sends a mixture. */
const fields = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cache_creation: z.object({ ephemeral_1h_input_tokens: count }).catch({ ephemeral_1h_input_tokens: 0 }),
  server_tool_use: z.object({ web_search_requests: count }).catch({ web_search_requests: 0 }),
  input_tokens_details: cacheDetails,
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: cacheDetails,
  /** DeepSeek's name. */
  prompt_cache_hit_tokens: count,
});

/** Messages counts cached tokens beside its input. Responses and Chat Completions count them within it. */
export const usageSchema = fields.transform((usage): Tokens => {
  const isChat = usage.prompt_tokens > 0;
  const details = isChat ? usage.prompt_tokens_details : usage.input_tokens_details;
  const read = Math.max(usage.cache_read_input_tokens, details.cached_tokens, usage.prompt_cache_hit_tokens);
  const written = Math.max(usage.cache_creation_input_tokens, details.cache_write_tokens);
  const uncached = isChat
    ? usage.prompt_tokens - read - written
    : usage.input_tokens - details.cached_tokens - details.cache_write_tokens;
  // Some endpoints count a model's reasoning only in the total.
  const beyondPrompt = isChat ? usage.total_tokens - usage.prompt_tokens : 0;
  return {
    input_tokens: Math.max(0, uncached),
    output_tokens: Math.max(usage.output_tokens, usage.completion_tokens, beyondPrompt),
    cache_read_tokens: read,
    cache_write_tokens: written,
    cache_write_1h_tokens: Math.min(written, usage.cache_creation.ephemeral_1h_input_tokens),
    web_searches: usage.server_tool_use.web_search_requests,
  };
});
