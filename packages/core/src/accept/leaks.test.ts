import fc from "fast-check";
import { expect, test } from "vitest";
import { maskPatch } from "../changes/mask-patch";
import { createMask } from "../text/mask";
import { secretCounter } from "./leaks";

const TOKEN = "npm_4kQ9-zürich/7Hx2";
const latin1 = (text) => Buffer.from(text).toString("latin1");

test("a secret is counted once wherever it stands in a large file, however the file is cut into pieces", () => {
  const counter = secretCounter([
    { name: "TOKEN", value: TOKEN },
    { name: "OTHER", value: "never-written" },
  ]);
  const forms = [TOKEN, encodeURIComponent(TOKEN), Buffer.from(`user:${TOKEN}`).toString("base64")];
  fc.assert(
    fc.property(
      fc.integer({ min: -40, max: 40 }),
      fc.constantFrom(...forms),
      fc.constantFrom(2 ** 12, 2 ** 16, 2 ** 21),
      (offset, form, size) => {
        const bytes = latin1(`${" ".repeat(2 ** 20 + offset)}${form} ${form}${" ".repeat(2 ** 20)}`);
        for (let at = 0; at < bytes.length; at += size) counter.write(bytes.slice(at, at + size));
        expect([...counter.end()]).toEqual([["TOKEN", 2]]);
      },
    ),
    { seed: 17, numRuns: 25 },
  );
});

test("a masked patch keeps its lines and signs, and loses a secret that is wrapped over them", () => {
  const mask = createMask([TOKEN]);
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: TOKEN.length - 1 }),
      fc.constantFrom("+", "-", " "),
      (cut, sign) => {
        const other = sign === "+" ? "-gone" : "+new";
        const patch = (one, two, quoted) =>
          [
            `@@ -1,3 +1,3 @@${quoted}`,
            `${sign}key=${one}`,
            ...(sign === " " ? ["+new"] : [other]),
            `${sign}${two};`,
            "",
          ].join("\n");
        const whole = patch(TOKEN.slice(0, cut), TOKEN.slice(cut), ` key=${TOKEN.slice(0, -1)}`);
        expect(maskPatch(mask, whole)).toBe(patch("***", "***", ""));
      },
    ),
    { seed: 17 },
  );
});
