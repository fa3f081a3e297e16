import fc from "fast-check";
import { expect, test } from "vitest";
import { createMask } from "./mask";

const seeded = { seed: 8, numRuns: 300 };
const secrets = fc
  .string({ unit: "grapheme", minLength: 8, maxLength: 90 })
  .filter((text) => !text.includes("*"));
const around = fc.string({ maxLength: 30 });
const base64 = (text) => Buffer.from(text).toString("base64");

test("a secret is masked as it is, escaped, in a URL, in colour and over line breaks", () => {
  const secret = 'p@ss "word"/ü\\1';
  const { text } = createMask([secret]);
  const forms = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
  const broken = ['p@ss \x1b[1;31m"word"\x1b[0m/ü\\1', 'p@ss "wo\r\nrd"/ü\\1'];
  const byGrep = 'p@ss\x1b[m\x1b[K "word"/ü\\1';
  for (const form of [...forms, ...broken, byGrep, JSON.stringify(byGrep).slice(1, -1)])
    expect(text(`a\n${form}\nb`)).toBe("a\n***\nb");
  expect(text('p@ss "word"')).toBe('p@ss "word"');
});

test("a secret is masked however a JSON writer escapes it, once or twice", () => {
  const { text } = createMask(["ab/cd&é/0123"]);
  for (const form of [
    "ab\\/cd&é\\/0123",
    "ab\\/cd&\\u00e9\\/0123",
    "ab/cd&\\u00e9/0123",
    "ab/cd\\u0026é/0123",
  ]) {
    const twice = JSON.stringify(form).slice(1, -1);
    for (const written of [form, twice]) expect(text(written), written).toBe("***");
  }
  expect(text("ab\\\\\\/cd&é\\\\\\/0123")).toBe("***");
  expect(createMask(["???>>>???"]).text(base64("???>>>???").replaceAll("/", "\\/"))).toBe("***");
});

test("one long line of a key file is masked by itself, and its short lines are not", () => {
  const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7";
  const { text } = createMask([`{\n  ${line}\n}`]);
  expect(text(`{ ${line} }`)).toBe("{ *** }");
});

test("base64 of any text around a secret no longer decodes to it, however it is wrapped", () => {
  fc.assert(
    fc.property(secrets, around, around, fc.constantFrom("", "\n", "\\n"), (secret, before, after, wrap) => {
      const encoded = base64(before + secret + after).replace(/.{16}/g, `$&${wrap}`);
      const left = createMask([secret]).text(encoded).replaceAll(wrap, "").replaceAll("*", "");
      expect(left.length).toBeLessThanOrEqual(base64(before + after).length + 6);
    }),
    seeded,
  );
});

test("text that comes in pieces is masked as it would be whole", () => {
  const piece = fc.constantFrom("plain", "coded", "half", "coloured", "logged", "\n", "\\", " and ");
  fc.assert(
    fc.property(secrets, fc.array(piece), fc.integer({ min: 1, max: 40 }), (secret, kinds, size) => {
      const [start, end] = [[...secret].slice(0, 4).join(""), [...secret].slice(4).join("")];
      const forms = {
        plain: secret,
        coded: base64(secret).replace(/.{8}/g, "$&\n"),
        half: start,
        logged: `${start}\\u001b[K${end}`,
        coloured: `${start}\x1b[0m${end}`,
      };
      const whole = kinds.map((kind) => `${forms[kind] ?? kind}|`).join("");
      const mask = createMask([secret]);
      const stream = mask.stream();
      let out = "";
      for (let at = 0; at < whole.length; at += size) out += stream.write(whole.slice(at, at + size));
      expect(out + stream.end()).toBe(mask.text(whole));
    }),
    seeded,
  );
});

test("a stream holds back only what could begin a secret", () => {
  const stream = createMask(["hunter2hunter2"]).stream();
  expect([stream.write("Ready.\n"), stream.write("Key: hunt"), stream.write("ing!")]).toEqual([
    "Ready.\n",
    "Key: ",
    "hunting!",
  ]);
});

test("a message keeps its structure, even where a secret is one of its words", () => {
  const message = { type: "tool_result", parts: [{ text: "a tool_result", count: 1 }], none: null };
  expect(createMask(["tool_result"]).deep(message)).toEqual({
    ...message,
    parts: [{ text: "a ***", count: 1 }],
  });
});
