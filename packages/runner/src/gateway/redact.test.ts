import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redact } from "./redact";

test("the secret is masked wherever the bytes are split, and all else comes through", async () => {
  const secret = "aab";
  const texts = fc.string({ unit: fc.constantFrom("a", "b", secret, "é", "🙂") });
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 7 }), async (whole, size) => {
      const bytes = Buffer.from(whole);
      const chunks = Array.from({ length: bytes.length }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(await text(redact(chunks, secret))).toBe(whole.replaceAll(secret, "[key]"));
    }),
    { seed: 1, numRuns: 500 },
  );
});
