import fc from "fast-check";
import { expect, test } from "vitest";
import { describeMissing } from "./lfs-missing";
import { parsePointer, pointerChange } from "./lfs-pointer";

const pointer = ({ oid, size }) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
const object = fc.record({ oid: fc.stringMatching(/^[0-9a-f]{64}$/), size: fc.nat() });
const [A, B] = ["a", "b"].map((digit, size) => ({ oid: digit.repeat(64), size: size + 1 }));

test("a pointer reads the same with CRLF or no last line end, and not with text around it", () => {
  const property = fc.property(object, fc.stringMatching(/^[a-z]+$/), (wanted, word) => {
    const text = pointer(wanted);
    for (const form of [text, text.trim(), text.replaceAll("\n", "\r\n")])
      expect(parsePointer(form)).toEqual(wanted);
    for (const form of [text + word, word + text, text.replace(wanted.oid, `../${word}`)])
      expect(parsePointer(form)).toBeNull();
  });
  fc.assert(property, { seed: 1 });
});

test("a patch is a pointer's only if no side holds anything else", () => {
  const side = (mark, text) => text.replace(/^(?=.)/gm, mark);
  const patch = (...sides) => `--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n${sides.join("")}`;
  expect(pointerChange(patch(side("-", pointer(A)), side("+", pointer(B))))).toEqual({ before: A, after: B });
  expect(pointerChange(patch(side("+", pointer(B))))).toEqual({ before: null, after: B });
  expect(pointerChange(patch(side("-", pointer(A)), "+raw\n"))).toBeNull();
  expect(pointerChange("")).toBeNull();
});

test("thousands of missing files make one short message for each cause", () => {
  const files = Array.from({ length: 3000 }, (_, at) => ({
    path: `${at}`,
    cause: ["Gone.", undefined][at % 2],
  }));
  expect(describeMissing(files)).toEqual([
    "Only a Git LFS pointer stands in for 0, 2, 4, 6, 8 and 1,495 more. Gone.",
  ]);
});
