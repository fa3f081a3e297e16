const MASK = "[key]";

/** Passes bytes on without `secret`, however chunks split it. Only what could be its start is held back. */
export async function* redact(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  secret: string,
): AsyncGenerator<Uint8Array> {
  if (!secret) return yield* chunks;
  // In latin1 one byte is one character, so split UTF-8 comes through unharmed.
  const needle = Buffer.from(secret).toString("latin1");
  let held = "";
  for await (const chunk of chunks) {
    const parts = (held + Buffer.from(chunk).toString("latin1")).split(needle);
    const last = parts.pop() ?? "";
    let cut = Math.max(0, last.length - needle.length + 1);
    while (cut < last.length && !needle.startsWith(last.slice(cut))) cut++;
    held = last.slice(cut);
    yield Buffer.from([...parts, last.slice(0, cut)].join(MASK), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}

/** The longest goes first, since it may hold a shorter one. */
export async function* redactAll(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  secrets: string[],
): AsyncGenerator<Uint8Array> {
  yield* secrets.toSorted((a, b) => b.length - a.length).reduce(redact, chunks);
}
