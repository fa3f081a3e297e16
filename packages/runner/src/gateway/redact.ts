import { kindOfJson } from "@lazy/core/models/reply-form";
import { createMask, type Mask } from "@lazy/core/text/mask";

/** A shorter secret may be an ordinary word, and masking it would damage the model's replies. */
const DISTINCT_SECRET_CHARS = 16;
/** A shorter one would damage even an error's JSON. */
const LEAST_MASKED_CHARS = 6;
const EVENT_END = /\n\r?\n|\r\r/g;

/** What the model writes may well hold a header's value, such as a site's address. An error has no need to. */
export type Masks = { inReplies: Mask; inErrors: Mask };

export function masksFor({ credentials, all }: { credentials: string[]; all: string[] }): Masks {
  const maskOf = (secrets: string[], leastChars: number) =>
    createMask(
      secrets.filter(({ length }) => length >= leastChars),
      { label: "[key]", leastChars: LEAST_MASKED_CHARS },
    );
  return {
    inReplies: maskOf(credentials, DISTINCT_SECRET_CHARS),
    inErrors: maskOf(all, LEAST_MASKED_CHARS),
  };
}

const isTrouble = (json: string): boolean => (kindOfJson(json) ?? "error") === "error";

function isErrorEvent(event: string): boolean {
  const lines = event.split(/[\r\n]+/);
  const data = lines.flatMap((line) => (line.startsWith("data:") ? line.slice("data:".length) : []));
  return lines.some((line) => /^event: ?error$/.test(line)) || isTrouble(data.join("\n"));
}

/** Masks a whole body, or one event, that came with a status of success. */
export function redact(text: string, { inReplies, inErrors }: Masks, isError = isTrouble): string {
  const masked = inErrors.text(text);
  return masked === text || isError(text) ? masked : inReplies.text(text);
}

/** Passes each event on once it is whole, however the pieces split it. */
export async function* redactStream(pieces: AsyncIterable<string>, masks: Masks): AsyncGenerator<Uint8Array> {
  // Only the tail is searched again, so a long event costs no more than its length.
  let [held, tail] = ["", ""];
  for await (const piece of pieces) {
    const text = tail + piece;
    let [passed, from] = ["", 0];
    for (const end of text.matchAll(EVENT_END)) {
      const to = end.index + end[0].length;
      passed += redact(held + text.slice(from, to), masks, isErrorEvent);
      [held, from] = ["", to];
    }
    held += text.slice(from, -2);
    tail = text.slice(from).slice(-2);
    if (passed) yield Buffer.from(passed);
  }
  if (tail) yield Buffer.from(redact(held + tail, masks, isErrorEvent));
}
