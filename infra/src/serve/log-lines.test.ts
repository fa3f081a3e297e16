import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readableLine } from "./log-lines";

test("a JSON line reads as its level, message, fields and stack", () => {
  const record = {
    level: 40,
    time: 0,
    pid: 1,
    msg: "Lease lapsed",
    task: "fix-login",
    err: { stack: "Error: x\nat y" },
  };
  expect(stripVTControlCharacters(readableLine("worker", JSON.stringify(record)))).toMatch(
    /^\S+ worker +warn Lease lapsed task=fix-login\n {4}Error: x\n {4}at y$/,
  );
});

test("no line, JSON or not, rings the terminal's bell", () => {
  const text = fc.string({ unit: fc.constantFrom("\x07", "{", '"', "a") });
  const record = fc.dictionary(
    fc.oneof(text, fc.constantFrom("msg", "level", "err", "time")),
    fc.oneof(text, fc.jsonValue()),
  );
  const line = fc.oneof(
    text,
    record.map((fields) => JSON.stringify(fields)),
  );
  fc.assert(
    fc.property(line, (given) => void expect(readableLine("web", given)).not.toContain("\x07")),
    { seed: 1 },
  );
});
