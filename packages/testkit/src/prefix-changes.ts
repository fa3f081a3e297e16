import { isDeepStrictEqual } from "node:util";
import type { SeenRequest } from "./model-server";

/** Where a request asks for a cache entry is not part of what is cached. */
const parse = (body: string) =>
  JSON.parse(body, (key, value) => (key === "cache_control" ? undefined : value));

/** A text and a single block of text are the same message. */
function asBlocks(message: { content?: unknown }): object {
  const { content } = message;
  return typeof content === "string" ? { ...message, content: [{ type: "text", text: content }] } : message;
}

/** All that a provider's cache is keyed by, in any of the APIs. */
function cachedParts({ body }: SeenRequest) {
  const { model, tools, system, instructions, thinking, output_config, reasoning, messages, input } =
    parse(body);
  return {
    head: { model, tools, system: system ?? instructions, effort: [thinking, output_config, reasoning] },
    messages: (messages ?? input).map(asBlocks) as object[],
  };
}

/** The requests that ask a model for a reply. */
export function modelCalls(requests: SeenRequest[]): SeenRequest[] {
  return requests.filter(({ path }) => /\/(messages|responses|completions)(\?|$)/.test(path));
}

/** Names each place where a request of one conversation does not merely extend the one before. */
export function prefixChanges(requests: SeenRequest[]): string[] {
  const all = modelCalls(requests).map(cachedParts);
  return all.slice(1).flatMap(({ head, messages }, at) => {
    const before = all[at];
    const changed = Object.keys(head).filter((part) => !isDeepStrictEqual(head[part], before.head[part]));
    const rewritten = before.messages.findIndex(
      (message, index) => !isDeepStrictEqual(message, messages[index]),
    );
    if (rewritten >= 0) changed.push(`message ${rewritten + 1}`);
    return changed.length > 0 ? `request ${at + 2}: ${changed.join(", ")}` : [];
  });
}
