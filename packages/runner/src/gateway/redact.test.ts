import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { masksFor, redactStream } from "./redact";

test("each event is masked as a reply or an error wherever the text is split, and all else comes through", async () => {
  const [key, site] = ["sk-0123456789abcdef", "https://shop.example.com"];
  const masks = masksFor({ credentials: [key], all: [key, site] });
  const words = fc.string({ unit: fc.constantFrom("s", "sk-", key, site, "é", "🙂") });
  const events = fc.array(fc.tuple(fc.constantFrom("delta", "error"), words));
  const ends = fc.constantFrom("\n\n", "\r\n\r\n", "\r\r");
  await fc.assert(
    fc.asyncProperty(events, ends, fc.integer({ min: 1, max: 70 }), async (said, end, size) => {
      const write = (mask) =>
        said.map(([field, one]) => `data: {"${field}":"${mask(field, one)}"}`).join(end);
      const whole = write((_, one) => one);
      async function* pieces() {
        for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size);
      }
      expect(await text(redactStream(pieces(), masks))).toBe(
        write((field, one) =>
          one.replaceAll(key, "[key]").replaceAll(site, field === "error" ? "[key]" : site),
        ),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});
