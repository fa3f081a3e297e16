import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { readUpTo } from "@lazy/core/read-up-to";

export function tooLargeError(): LazyError {
  return new LazyError("forge_refused", "The forge's answer is larger than Lazy reads.");
}

/**
 * Reads each body itself: a client library would read one of any size, and may take a truncated one for an empty
 * list. Of an address that matches `logRoute`, only the end is kept.
 */
export function withBufferedResponses(send: typeof fetch, logRoute: RegExp): typeof fetch {
  return async (input, init) => {
    const { body, status, headers } = await send(input, init);
    const read = logRoute.test(String(input)) ? readTail : readAll;
    const whole = new Response(body && (await read(body)), { status, headers });
    // Octokit's pagination reads `url`, which a constructed Response lacks.
    return Object.defineProperty(whole, "url", { value: String(input) });
  };
}

async function readAll(stream: AsyncIterable<Uint8Array>): Promise<Buffer<ArrayBuffer>> {
  const { bytes, truncated } = await readUpTo(stream, LIMITS.forgeAnswerBytes);
  if (truncated) throw tooLargeError();
  return bytes;
}

async function readTail(stream: AsyncIterable<Uint8Array>): Promise<Buffer<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    while (size - (chunks[0]?.length ?? 0) >= LIMITS.checkLogBytes) size -= chunks.shift()?.length ?? 0;
  }
  return Buffer.concat(chunks).subarray(-LIMITS.checkLogBytes);
}
