import fc from "fast-check";
import { expect, test } from "vitest";
import { allowsDestination, isHostPattern, patternFor, readDestination } from "./allowed-hosts";

const QUICK = { seed: 9, numRuns: 200 };

function allows(pattern: string, asked: string) {
  const destination = readDestination(asked);
  return destination !== null && allowsDestination(pattern, destination);
}

test.each([
  ["example.com", "example.com:443", true],
  ["example.com", "EXAMPLE.com.:80", true],
  ["example.com", "example.com:22", false],
  ["example.com", "a.example.com:443", false],
  ["example.com:22", "example.com:22", true],
  ["example.com:22", "example.com:443", false],
  ["*.example.com", "a.b.example.com:443", true],
  ["*.example.com", "example.com:443", false],
  ["*.example.com", "*.example.com:443", false],
  ["10.0.0.5:8080", "10.0.0.5:8080", true],
  ["[fd00::5]", "[fd00:0::5]:443", true],
])("%s allows %s: %s", (pattern, asked, expected) => {
  expect(allows(pattern, asked)).toBe(expected);
});

test("what is not a host with an optional port is no pattern", () => {
  const wrong = ["", "*", "*.", "a.*.com", "*a.com", "https://a.com", "a.com/x", "a.com:0", "a.com:65536"];
  for (const text of [...wrong, "a..com", "a.com\n", "u@a.com", "*.0.0.1", "127.1", "::1", "a".repeat(64)])
    expect(isHostPattern(text), text).toBe(false);
});

test("a pattern allows its own host and port, and no name that only resembles it", () => {
  fc.assert(
    fc.property(fc.domain(), fc.integer({ min: 1, max: 65_534 }), (domain, port) => {
      const host = domain.slice(-50).replace(/^[.-]*/, "a");
      expect(allows(patternFor({ host, port }), `${host}:${port}`)).toBe(true);
      expect(allows(`*.${host}:${port}`, `x.${host}:${port}`)).toBe(true);
      for (const pattern of [`${host}:${port}`, `*.${host}:${port}`])
        for (const asked of [`x${host}:${port}`, `x.${host}.x0:${port}`, `x.${host}:${port + 1}`])
          expect(allows(pattern, asked)).toBe(false);
    }),
    QUICK,
  );
});
