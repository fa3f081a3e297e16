import { Readable } from "node:stream";
import { readUpTo } from "@lazy/core/read-up-to";
import { parseJson } from "@lazy/core/text/parse-json";
import { createParser } from "eventsource-parser";
import { z } from "zod";
import { ERROR_BODY_BYTES } from "./model-refusal";
import type { Upstream } from "./model-upstream";

// A Chat Completions stream reports its usage only if the request asks. The gateway asks where the agent did not.

const streamRequest = z.object({
  stream: z.literal(true),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
});

/** The request with `include_usage` on. Null if it needs no change. */
function withUsageOn(body: Buffer): Buffer | null {
  const request = parseJson(String(body));
  const read = streamRequest.safeParse(request).data;
  if (!read || read.stream_options?.include_usage) return null;
  const stream_options = { ...read.stream_options, include_usage: true };
  return Buffer.from(JSON.stringify({ ...(request as object), stream_options }));
}

/** A strict endpoint may refuse the option. It then gets the agent's own request, whose usage is estimated if need be. */
export function askingForUsage(upstream: Upstream): Upstream {
  return async (request) => {
    const body = withUsageOn(request.body);
    if (!body) return upstream(request);
    const answer = await upstream({ ...request, body });
    if (answer.status !== 400 && answer.status !== 422) return { ...answer, hasUnaskedUsage: true };
    const { bytes } = await readUpTo(Readable.from(answer.body), ERROR_BODY_BYTES);
    return /stream_options|include_usage/.test(String(bytes))
      ? upstream(request)
      : { ...answer, body: [bytes] };
  };
}

const usageChunk = z.object({ choices: z.array(z.never()), usage: z.object({}) });

/** The chunk with the usage has no choices, which breaks an agent that does not expect it. */
export async function* withoutUsageChunk(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder();
  const kept: string[] = [];
  const events = createParser({
    onComment: (comment) => kept.push(`: ${comment}\n\n`),
    onEvent({ event, data }) {
      if (usageChunk.safeParse(parseJson(data)).success) return;
      kept.push(`${event ? `event: ${event}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`);
    },
  });
  const pass = (text: string) => {
    events.feed(text);
    return Buffer.from(kept.splice(0).join(""));
  };
  for await (const chunk of stream) yield pass(decoder.decode(chunk, { stream: true }));
  yield pass("\n\n");
}
