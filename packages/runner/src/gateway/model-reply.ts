import { LIMITS } from "@lazy/core/limits";
import { FORM_CHARS, formOf } from "@lazy/core/models/reply-form";
import type { UpstreamAnswer } from "./model-upstream";

async function* decoded(body: UpstreamAnswer["body"]): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > 2 * LIMITS.modelRequestBytes) throw new Error("The model's reply is too large.");
    yield decoder.decode(chunk, { stream: true });
  }
}

async function* resumed(held: string, rest: AsyncGenerator<string>): AsyncGenerator<string> {
  try {
    yield held;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

/** A stream in its pieces, or any other body whole. */
export async function readReply(body: UpstreamAnswer["body"]): Promise<string | AsyncGenerator<string>> {
  const pieces = decoded(body);
  let [held, start] = ["", ""];
  // Some endpoints send white space for as long as the model works, to keep the connection open.
  while (start.length < FORM_CHARS) {
    const next = await pieces.next();
    if (next.done) break;
    held += next.value;
    start = (start + next.value).trimStart();
  }
  if (formOf(start) === "stream") return resumed(held, pieces);
  for await (const piece of pieces) held += piece;
  return held;
}
