import { type Secret, secretCounter } from "@lazy/core/accept/leaks";
import { LazyError } from "@lazy/core/errors";
import { createMask } from "@lazy/core/text/mask";

// Bytes are handled as latin1, one character each, so that whatever is no secret comes through unchanged.

type Pieces = AsyncIterable<Buffer>;

const UTF_16: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export const utf16Of = (start: Buffer): string | undefined => UTF_16[start.toString("hex", 0, 2)];

/** Converts text that has a UTF-16 BOM, and passes any other on. */
export async function* asUtf8(pieces: Pieces): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | null | undefined;
  for await (const piece of pieces) {
    if (decoder === undefined) {
      const encoding = utf16Of(piece);
      decoder = encoding ? new TextDecoder(encoding) : null;
    }
    yield decoder ? Buffer.from(decoder.decode(piece, { stream: true })) : piece;
  }
  if (decoder) yield Buffer.from(decoder.decode());
}

export async function* maskSecrets(pieces: Pieces, secrets: Secret[]): AsyncGenerator<Buffer> {
  if (secrets.length === 0) return yield* pieces;
  const mask = createMask(secrets.flatMap(({ value }) => [value, Buffer.from(value).toString("latin1")]));
  const masking = mask.stream();
  for await (const piece of pieces) yield Buffer.from(masking.write(piece.toString("latin1")), "latin1");
  yield Buffer.from(masking.end(), "latin1");
}

/** Without its NULs, UTF-16 reads the same at any offset. */
const squeeze = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\0", "");

/** Passes the bytes on, and fails at their end if they held a secret, in UTF-8 or UTF-16. */
export async function* refuseSecrets(pieces: Pieces, secrets: Secret[]): AsyncGenerator<Buffer> {
  if (secrets.length === 0) return yield* pieces;
  const counter = secretCounter(
    secrets.flatMap(({ name, value }) => {
      const wide = () => Buffer.from(value, "utf16le");
      const forms = new Set([value, ...[Buffer.from(value), wide(), wide().swap16()].map(squeeze)]);
      return [...forms].map((form) => ({ name, value: form }));
    }),
  );
  for await (const piece of pieces) {
    // The counter looks for the UTF-8 of each form.
    counter.write(Buffer.from(squeeze(piece)).toString("latin1"));
    yield piece;
  }
  const names = [...counter.end().keys()];
  if (names.length > 0)
    throw new LazyError(
      "invalid",
      `The file holds the project's secret ${names.join(", ")} where it cannot be masked, so it was not kept. Make one without it, or attach plain text.`,
    );
}
