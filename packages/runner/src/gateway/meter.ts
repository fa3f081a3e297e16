import { LIMITS } from "@lazy/core/limits";
import type { ModelUsage } from "@lazy/core/turns/usage";
import { createParser } from "eventsource-parser";
import { readMeterEvent, type Tokens } from "./meter-events";

const MOST_MODELS = 99;
const CHARS_PER_TOKEN = 4;
const NO_TOKENS: Tokens = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };

export type Watched = {
  isStream: boolean;
  request: Buffer;
  /** An error that the provider sent inside the reply. */
  onError(error: unknown): void;
};

export type Meter = {
  /** Passes a reply's bytes on, and counts its tokens as they go by. Those of a cut-off reply are estimated. */
  watch(body: AsyncIterable<Uint8Array>, watched: Watched): AsyncIterable<Uint8Array>;
  /** The agent hung up before any reply. The provider has read the prompt all the same. */
  abandoned(request: Buffer): void;
  /** For a reply that did not pass the gateway. Gives a reader of its events, in the provider's own form. */
  reported(): (json: string) => void;
  total(): ModelUsage[];
};

export function createMeter(): Meter {
  const rows = new Map<string, ModelUsage>();
  /** The size of each model's last prompt, which is about what the provider has cached of the next. */
  const lastPrompt = new Map<ModelUsage, number>();

  function rowFor(name: string): ModelUsage {
    const model = rows.has(name) || rows.size < MOST_MODELS ? name : "other";
    const row = rows.get(model) ?? { model, requests: 0, ...NO_TOKENS };
    rows.set(model, row);
    return row;
  }

  function countOneReply({ request, onError }: Watched): { read(json: string): void; end(): void } {
    const counted = { ...NO_TOKENS };
    const seen = { model: "", characters: 0, isLast: false, isRefused: false };
    let row: ModelUsage | undefined;

    function raiseTo(tokens: Partial<Tokens>): void {
      if (!row) {
        row = rowFor(seen.model || (readMeterEvent(String(request))?.model ?? "unknown"));
        row.requests++;
      }
      for (const kind of Object.keys(counted) as (keyof Tokens)[]) {
        const more = Math.max(0, (tokens[kind] ?? 0) - counted[kind]);
        counted[kind] += more;
        row[kind] += more;
      }
      lastPrompt.set(row, counted.input_tokens + counted.cache_read_tokens + counted.cache_write_tokens);
    }

    return {
      read(json) {
        const event = readMeterEvent(json);
        if (!event) return;
        seen.model ||= event.model ?? "";
        seen.characters += event.characters;
        seen.isLast ||= event.isLast;
        if (event.tokens) raiseTo(event.tokens);
        if (!event.error) return;
        seen.isRefused = seen.characters === 0;
        onError(event.error);
      },
      end() {
        if (seen.isLast || seen.isRefused || !seen.model) return;
        // Anthropic reports the input as a reply begins. OpenAI reports nothing until it ends.
        if (!row) {
          const prompt = Math.ceil(request.length / CHARS_PER_TOKEN);
          const cached = Math.min(prompt, lastPrompt.get(rowFor(seen.model)) ?? 0);
          raiseTo({ input_tokens: prompt - cached, cache_read_tokens: cached });
        }
        raiseTo({ output_tokens: Math.ceil(seen.characters / CHARS_PER_TOKEN) });
      },
    };
  }

  return {
    abandoned(request) {
      const reply = countOneReply({ request, isStream: false, onError() {} });
      reply.read(JSON.stringify({ model: readMeterEvent(String(request))?.model }));
      reply.end();
    },
    reported: () => countOneReply({ request: Buffer.alloc(0), isStream: false, onError() {} }).read,
    total: () => [...rows.values()].map((row) => ({ ...row })),
    async *watch(body, watched) {
      const reply = countOneReply(watched);
      const decoder = new TextDecoder();
      const events = createParser({ onEvent: ({ data }) => reply.read(data) });
      let plain = "";
      let bytes = 0;
      try {
        for await (const chunk of body) {
          bytes += chunk.length;
          if (bytes > 2 * LIMITS.modelRequestBytes) throw new Error("The model's reply is too large.");
          const text = decoder.decode(chunk, { stream: true });
          if (watched.isStream) events.feed(text);
          else plain += text;
          yield chunk;
        }
      } finally {
        reply.read(plain);
        reply.end();
      }
    },
  };
}
