import { LIMITS } from "@lazy/core/limits";
import type { ModelUsage } from "@lazy/core/turns/usage";
import { createParser } from "eventsource-parser";
import { z } from "zod";

const MOST_MODELS = 99;
const FIELDS = {
  input_tokens: "input_tokens",
  output_tokens: "output_tokens",
  cache_read_tokens: "cache_read_input_tokens",
  cache_write_tokens: "cache_creation_input_tokens",
} as const;

const reported = z.object({
  model: z.string().optional().catch(undefined),
  usage: z.record(z.string(), z.number().int().min(0).max(1e8).catch(0)).optional(),
});
/** A plain reply, or one event of a stream. */
const eventSchema = reported.extend({ message: reported.optional() });

export type Meter = {
  /** Passes a reply's bytes on, and counts its tokens as they go by, so a reply that is cut off counts too. */
  watch(body: AsyncIterable<Uint8Array>, isStream: boolean): AsyncIterable<Uint8Array>;
  total(): ModelUsage[];
};

export function createMeter(): Meter {
  const rows = new Map<string, ModelUsage>();
  function rowFor(name: string): ModelUsage {
    const model = rows.has(name) || rows.size < MOST_MODELS ? name : "other";
    const zero = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };
    const row = rows.get(model) ?? { model, requests: 0, ...zero };
    rows.set(model, row);
    return row;
  }

  function countOneReply(): (json: string) => void {
    const counted: Record<string, number> = {};
    let row: ModelUsage | undefined;
    return (json) => {
      if (!json.includes('"usage"')) return;
      const event = eventSchema.safeParse(parseJson(json)).data;
      const { model = "unknown", usage } = event?.message ?? event ?? {};
      if (!usage) return;
      if (!row) {
        row = rowFor(model.slice(0, 200));
        row.requests++;
      }
      // A stream reports running totals.
      for (const [ours, theirs] of Object.entries(FIELDS) as [keyof typeof FIELDS, string][]) {
        const more = Math.max(0, (usage[theirs] ?? 0) - (counted[ours] ?? 0));
        counted[ours] = (counted[ours] ?? 0) + more;
        row[ours] += more;
      }
    };
  }

  return {
    total: () => [...rows.values()].map((row) => ({ ...row })),
    async *watch(body, isStream) {
      const count = countOneReply();
      const decoder = new TextDecoder();
      const events = createParser({ onEvent: ({ data }) => count(data) });
      let plain = "";
      let bytes = 0;
      for await (const chunk of body) {
        bytes += chunk.length;
        if (bytes > 2 * LIMITS.modelRequestBytes) throw new Error("The model's reply is too large.");
        const text = decoder.decode(chunk, { stream: true });
        if (isStream) events.feed(text);
        else plain += text;
        yield chunk;
      }
      count(plain);
    },
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
