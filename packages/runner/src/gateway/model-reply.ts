import { FORM_CHARS, formOf, type ReplyForm } from "@lazy/core/models/reply-form";

/** Some endpoints send white space for as long as the model works, to keep the connection open. */
const MOST_HELD_BYTES = 2 ** 20;

/** Reads just enough of a body to tell its form. The body that it returns is whole. */
export async function peekAtReply(
  chunks: AsyncGenerator<Uint8Array>,
): Promise<{ form: ReplyForm; body: AsyncGenerator<Uint8Array> }> {
  const decoder = new TextDecoder();
  const held: Uint8Array[] = [];
  let [start, bytes] = ["", 0];
  while (start.length < FORM_CHARS && bytes < MOST_HELD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    held.push(next.value);
    bytes += next.value.length;
    start = (start + decoder.decode(next.value, { stream: true })).trimStart();
  }
  async function* body(): AsyncGenerator<Uint8Array> {
    try {
      yield* held;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  return { form: formOf(start), body: body() };
}
