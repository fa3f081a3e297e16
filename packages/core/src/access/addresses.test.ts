import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isLazyError } from "../errors";
import { isListedHost, isPublicAddress } from "./addresses";
import { parseOrigin } from "./origin";

// Pure functions: nothing here opens a connection.

test("only globally routed addresses are public", () => {
  const hidden = [
    "127.0.0.1",
    "0.0.0.0",
    "10.1.2.3",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.0.1",
    "100.64.0.1",
    "224.0.0.1",
  ];
  const hidden6 = [
    "::",
    "::1",
    "fe80::1",
    "fd00::1",
    "::ffff:10.0.0.1",
    "::7f00:1",
    "64:ff9b::7f00:1",
    "2002:7f00:1::",
    "host",
  ];
  expect([...hidden, ...hidden6].filter(isPublicAddress)).toEqual([]);
  expect(["140.82.112.3", "2606:4700::1", "::ffff:140.82.112.3"].every(isPublicAddress)).toBe(true);
});

test("the operator's list takes names, addresses and ranges", () => {
  const list = ["Git.Internal", "10.1.0.0/16", "fd00::1"];
  expect(isListedHost(list, "git.internal", "10.9.9.9")).toBe(true);
  expect(isListedHost(list, "other", "10.1.2.3")).toBe(true);
  expect(isListedHost(list, "other", "fd00::1")).toBe(true);
  expect(isListedHost(list, "git.internal.example", "10.2.0.1")).toBe(false);
});

describe("an origin", () => {
  test.each([
    [
      " https://Example.test/team/repo.git\r\n",
      { kind: "http", address: "https://example.test/team/repo.git", port: 443 },
    ],
    ["git@example.test:team/repo.git", { kind: "ssh", host: "example.test", port: 22 }],
    ["example.test:/srv/repo.git", { kind: "ssh", address: "example.test:/srv/repo.git" }],
    ["ssh://git@[::1]:2222/repo.git", { kind: "ssh", host: "::1", port: 2222 }],
    ["/srv/my repo", { kind: "path", address: "/srv/my repo" }],
    ["file:///srv/my%20repo", { kind: "path", address: "/srv/my repo" }],
  ])("%j is understood", (typed, origin) => {
    expect(parseOrigin(typed)).toMatchObject(origin);
  });

  test.each([
    "",
    "relative/path",
    "--upload-pack=true",
    "ext::sh -c true",
    "git://example.test/repo",
    "ssh://-oProxyCommand=true/repo",
    "ssh://%2Dflag@example.test/repo",
    "git@example.test:-flag",
    "git@example.test:x@[other.test]:repo",
    "ssh://example.test/x@[other.test]/repo",
    "https://token@example.test/repo",
    "https://example.test/a\nb",
  ])("%j is refused with the next step", (typed) => {
    expect(() => parseOrigin(typed)).toThrow(/Use https:\/\/|give the access token separately/);
  });

  test("is refused or, once stored, reads the same again", () => {
    const piece = fc.constantFrom(
      "https://",
      "ssh://",
      "file://",
      "a",
      "b.c",
      "@",
      ":",
      "/",
      "%2f",
      "[",
      "]",
      "-",
      " ",
      "\\",
      "22",
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 7 }), (typed) => {
        let origin: ReturnType<typeof parseOrigin>;
        try {
          origin = parseOrigin(typed);
        } catch (error) {
          return void expect(isLazyError(error, "invalid")).toBe(true);
        }
        expect(parseOrigin(origin.address)).toEqual(origin);
        expect(origin.address).not.toMatch(/^-/);
      }),
      { seed: 5, numRuns: 3000 },
    );
  });
});
