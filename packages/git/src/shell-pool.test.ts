import fc from "fast-check";
import { expect, test } from "vitest";
import { runProgram } from "./shell-pool";

const env = { PATH: process.env.PATH };
const sh = (script: string, options = {}) => runProgram(["sh", "-c", script], { env, ...options });

const awkward = fc.constantFrom(..."'\"\\%$`()\n\r\t -#;&|*~!01nc\u0081\u0088Ł🙂");
const word = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "grapheme", maxLength: 1 })) });

test("any argument, variable and input reaches the program as it was", async () => {
  const echo = ["sh", "-c", 'printf "%s|%s|" "$1" "$WORD"; cat', "sh"];
  const property = fc.asyncProperty(word, word, fc.array(word), async (argument, WORD, parts) => {
    fc.pre(!`${argument}${WORD}`.includes("\0"));
    const input = parts.join("\0");
    const result = await runProgram([...echo, argument], { env: { ...env, WORD }, input });
    expect({ ...result, stdout: String(result.stdout) }).toEqual({
      code: 0,
      stdout: `${argument}|${WORD}|${input}`,
      stderr: "",
      truncated: false,
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  await expect(runProgram(["echo", "a\0b"], { env })).rejects.toThrow("NUL");
});

test("programs side by side each get their own output and exit code, and no earlier one's variables", async () => {
  const codes = Array.from({ length: 20 }, (_, code) => code);
  const input = "x".repeat(300_000);
  const results = await Promise.all(
    codes.map((CODE) => sh("cat; echo $CODE >&2; exit $CODE", { env: { ...env, CODE: `${CODE}` }, input })),
  );
  expect(results.map(({ code, stdout, stderr }) => [code, stdout.length, stderr])).toEqual(
    codes.map((code) => [code, input.length, `${code}\n`]),
  );
  expect(String((await sh("env")).stdout)).not.toContain("CODE");
});

test("what a program leaves running writes into that program's output, never the next one's", async () => {
  expect(String((await sh("(sleep 0.1; echo late) & echo early")).stdout)).toBe("early\nlate\n");
});

test("output is cut at its limit, and the program is ended", async () => {
  expect(await sh("printf 12345", { maxBytes: 5 })).toMatchObject({ code: 0, truncated: false });
  for (const script of ["printf 123456", "printf 12345; exec yes"]) {
    const { stdout, truncated } = await sh(script, { maxBytes: 5 });
    expect([String(stdout), truncated]).toEqual(["12345", true]);
  }
});

test("a signal ends a program, whatever it left running", async () => {
  const stopping = new AbortController();
  const running = sh("while echo more; do sleep 0.05; done & exec sleep 600", { signal: stopping.signal });
  setTimeout(() => stopping.abort(), 100);
  expect((await running).code).toBeNull();
  expect(String((await sh("echo next")).stdout)).toBe("next\n");
});

test("a missing program is named, and input that is not read does no harm", async () => {
  const missing = await runProgram(["no-such-program"], { env, input: "x".repeat(300_000) });
  expect(missing).toMatchObject({ code: 127, stderr: expect.stringContaining("no-such-program") });
});
