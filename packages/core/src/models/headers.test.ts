import fc from "fast-check";
import { expect, test } from "vitest";
import { headersSchema, parseHeaders } from "./headers";

test("headers read alike however an editor has saved them", () => {
  expect(parseHeaders("\uFEFFX-One : a: b \r\n\r\n\tx-two:2\r\n", "file")).toEqual({
    "x-one": "a: b",
    "x-two": "2",
  });
});

test.each([
  ["a-secret-on-its-own", 'write header 1 as "Name: value"'],
  ["a: 1\nsecret value: 2", "the name of header 2"],
  ["a: 1\nA: secret", "a is given twice"],
  ["a:", "a has no value"],
  ["a: “secret”", "unusual characters"],
  ["Content-Length: 1", "set by Lazy"],
  [Array.from({ length: 21 }, (_, at) => `h${at}: 1`).join("\n"), "the limit is 20 headers"],
])("%j is refused without repeating a secret", (text, why) => {
  expect(() => parseHeaders(text, "file")).toThrow(why);
  expect(() => parseHeaders(text, "file")).not.toThrow("secret");
});

test("whatever is accepted can be sent", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "B", "-", " ", ":", "\n", "\r", "\0", "é"),
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.dictionary(text, text, { maxKeys: 2 }), (given) => {
      const { data = {} } = headersSchema.safeParse(given);
      expect(Object.fromEntries(new Headers(data))).toEqual(data);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
