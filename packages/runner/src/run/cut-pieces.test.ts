import { createHash } from "node:crypto";
import { partsOf } from "@lazy/core/runner/conversation";
import { createMask } from "@lazy/core/text/mask";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createCutter } from "./cut-pieces";

const noise = (bytes: number) =>
  Buffer.from(
    createHash("shake256", { outputLength: bytes / 2 })
      .update("seed")
      .digest("hex"),
  );
const TEXT = noise(6_000_000);
const SECRET = "north-north-west";

function cut(bytes: Buffer, writeBytes = 65_536): string[] {
  const cutter = createCutter(createMask([SECRET]));
  const pieces: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += writeBytes)
    pieces.push(...cutter.write(bytes.subarray(at, at + writeBytes)));
  return [...pieces, ...cutter.end()].map(String);
}

test("an insertion changes at most two pieces, however the stream arrives, and a secret in it is written over", () => {
  const before = new Set(cut(TEXT));
  const places = fc.oneof(fc.nat(TEXT.length), fc.constantFrom(2 ** 22 - 5, 2 ** 22 - 2 ** 19 - 5));
  const property = fc.property(places, fc.constantFrom(65_536, 99_991), (at, writeBytes) => {
    const insert = (text: string) =>
      Buffer.concat([TEXT.subarray(0, at), Buffer.from(text), TEXT.subarray(at)]);
    const pieces = cut(insert(SECRET), writeBytes);
    expect(pieces.join("") === String(insert("*".repeat(SECRET.length)))).toBe(true);
    expect(pieces.filter((piece) => !before.has(piece)).length).toBeLessThanOrEqual(2);
  });
  fc.assert(property, { seed: 17, numRuns: 8 });
});

test("parts rebuild the list of pieces, and carry only those that the base lacks", () => {
  const pieces = fc.array(fc.constantFrom(..."abcdef"));
  const property = fc.property(pieces, pieces, (base, wanted) => {
    const parts = partsOf(wanted, base, (piece) => piece);
    const rebuilt = parts.flatMap((part) =>
      typeof part === "string" ? part : base.slice(part.from, part.from + part.count),
    );
    expect(rebuilt).toEqual(wanted);
    expect(parts.filter((part) => base.includes(part))).toEqual([]);
  });
  fc.assert(property, { seed: 17 });
});
