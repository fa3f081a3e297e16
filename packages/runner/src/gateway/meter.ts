import { priceOf } from "@lazy/core/turns/prices";
import { allInput, type Counts, type ModelUsage, sumCounts } from "@lazy/core/turns/usage";
import { createParser } from "eventsource-parser";
import { readMeterEvent } from "./meter-events";
import { CHARS_PER_TOKEN, estimatedChars } from "./meter-size";
import { TOKEN_KINDS } from "./meter-usage";

const MOST_MODELS = 99;

export type Watched = {
  isStream: boolean;
  request: Buffer;
  /** An error that the provider sent inside the reply. */
  onError(error: unknown): void;
  /** The reply came whole, and did not say what it used. */
  onUnreported(): void;
};

export type Meter = {
  /** Passes a reply's bytes on, and counts its tokens as they go by. Those that it does not report are estimated. */
  watch(body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, watched: Watched): AsyncIterable<Uint8Array>;
  /** A request went out and no reply was read. The provider may have read the prompt all the same. */
  unanswered(request: Buffer): void;
  /** For a reply that did not pass the gateway. Gives a reader of its events, in the provider's own form. */
  reported(): (json: string) => void;
  total(): ModelUsage[];
};

export function createMeter(): Meter {
  const rows = new Map<string, ModelUsage>();
  /** The size of each model's last prompt, which is about what the provider has cached of the next. */
  const lastPrompt = new Map<string, number>();

  function rowFor(name: string): ModelUsage {
    const model = rows.has(name) || rows.size < MOST_MODELS ? name : "other";
    const row = rows.get(model) ?? { model, ...sumCounts([]) };
    rows.set(model, row);
    return row;
  }

  function countOneReply(request: Buffer, onError: Watched["onError"] = () => {}) {
    const counted = sumCounts([]);
    const seen = { model: "", characters: 0, hasBegun: false, isLast: false, isRefused: false };
    let row: ModelUsage | undefined;
    const ownRow = () => (row ??= rowFor(seen.model || readMeterEvent(String(request))?.model || "unknown"));

    function raise(key: keyof Counts, to = 0): void {
      const more = to - (counted[key] ?? 0);
      if (more <= 0) return;
      counted[key] = to;
      ownRow()[key] = (ownRow()[key] ?? 0) + more;
    }

    function raiseTo(counts: Partial<Counts>): void {
      raise("requests", 1);
      for (const [key, to] of Object.entries(counts)) raise(key as keyof Counts, to);
      const { model } = ownRow();
      lastPrompt.set(model, allInput(counted));
      // A tier goes by one request's input, which no sum shows, and it holds for all of that request's tokens.
      if (allInput(counted) > (priceOf(model)?.long_context?.above ?? Number.POSITIVE_INFINITY))
        for (const kind of TOKEN_KINDS) raise(`long_${kind}`, counted[kind]);
    }

    function read(json: string): void {
      const event = readMeterEvent(json);
      if (!event) return;
      seen.model ||= event.model ?? "";
      seen.characters = Math.max(seen.characters + event.characters, event.allCharacters);
      seen.hasBegun ||= event.beginsOutput || seen.characters > 0;
      seen.isLast ||= event.isLast;
      if (event.tokens && Object.values(event.tokens).some(Boolean)) raiseTo(event.tokens);
      if (!event.error) return;
      seen.isRefused = !seen.hasBegun;
      onError(event.error);
    }

    /** Estimates what is missing, and says whether anything was. A count of 0 is an endpoint's way of not saying. */
    function end(isWhole: boolean): boolean {
      const hasInput = allInput(counted) > 0;
      const hasOutput = seen.isLast && (counted.output_tokens > 0 || seen.characters === 0);
      if (seen.isRefused || (hasInput && hasOutput)) return false;
      if (!hasInput) {
        const prompt = Math.ceil(estimatedChars(request.toString("latin1")) / CHARS_PER_TOKEN);
        // An endpoint that never reports its usage may have no cache either.
        const cached = isWhole ? 0 : Math.min(prompt, lastPrompt.get(ownRow().model) ?? 0);
        raiseTo({ input_tokens: prompt - cached, cache_read_tokens: cached });
      }
      const written = hasOutput ? 0 : Math.ceil(seen.characters / CHARS_PER_TOKEN);
      raiseTo({ estimated_requests: 1, output_tokens: written });
      return true;
    }

    return { read, end };
  }

  return {
    unanswered: (request) => void countOneReply(request).end(false),
    reported: () => countOneReply(Buffer.alloc(0)).read,
    total: () => [...rows.values()].map((row) => ({ ...row })),
    async *watch(body, { isStream, request, onError, onUnreported }) {
      const reply = countOneReply(request, onError);
      const decoder = new TextDecoder();
      const events = createParser({ onEvent: ({ data }) => reply.read(data) });
      let plain = "";
      let isWhole = false;
      try {
        for await (const chunk of body) {
          const text = decoder.decode(chunk, { stream: true });
          if (isStream) events.feed(text);
          else plain += text;
          yield chunk;
        }
        isWhole = true;
      } finally {
        // A stream's last event may lack its blank line.
        if (isStream) events.feed("\n\n");
        else reply.read(plain);
        if (reply.end(isWhole) && isWhole) onUnreported();
      }
    },
  };
}
