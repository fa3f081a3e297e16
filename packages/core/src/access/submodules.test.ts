import fc from "fast-check";
import { expect, test } from "vitest";
import { parseOrigin } from "./origin";
import { isOnOriginsHost, parseSubmodules, submoduleAddress } from "./submodules";

const resolve = (url: string, origin: string) =>
  submoduleAddress(url, parseOrigin(origin), parseOrigin(origin));

test.each([
  ["../lib.git", "https://git.example/team/app.git", "https://git.example/team/lib.git"],
  ["../../other/lib", "https://git.example:8443/team/app/", "https://git.example:8443/other/lib"],
  ["./lib", "https://git.example/app", "https://git.example/app/lib"],
  ["../lib.git", "git@git.example:team/app.git", "git@git.example:team/lib.git"],
  ["../lib.git", "git@git.example:/srv/app.git", "git@git.example:/srv/lib.git"],
  ["../lib.git", "ssh://git@git.example:2222/team/app.git", "ssh://git@git.example:2222/team/lib.git"],
  ["../lib", "/srv/git/app", "/srv/git/lib"],
  ["git@git.example:team/lib.git", "https://git.example/team/app.git", "https://git.example/team/lib.git"],
  ["git@other.example:team/lib.git", "https://git.example/team/app.git", "git@other.example:team/lib.git"],
])("%s under %s is fetched from %s", (url, origin, address) => {
  expect(resolve(url, origin).address).toBe(address);
});

test("a relative address that climbs out of its host, or has no origin to start from, is refused", () => {
  expect(() => resolve("../../../evil.example/lib", "https://git.example/team/app")).toThrow("leads out of");
  expect(() => submoduleAddress("../lib", null, null)).toThrow("this project has no origin");
});

test.each([
  ["https://GIT.example/other/lib", true],
  ["https://git.example:444/team/lib", false],
  ["http://git.example:443/team/lib", false],
  ["https://git.example.evil.example/team/lib", false],
  ["ssh://git@git.example/team/lib", false],
  ["/srv/lib", false],
])("whether %s gets the credential of an https origin is %s", (url, expected) => {
  expect(isOnOriginsHost(parseOrigin(url), parseOrigin("https://git.example/team/app"))).toBe(expected);
});

test("no relative address leads to another host", () => {
  const part = fc.constantFrom("..", ".", "", "lib", "@evil.example", "evil.example:22", "\\", ":", "%2e%2e");
  const origins = fc.constantFrom("https://git.example/a/b", "git@git.example:a/b", "ssh://git.example/a");
  fc.assert(
    fc.property(fc.array(part, { maxLength: 6 }), origins, (parts, origin) => {
      let address = parseOrigin(origin);
      try {
        address = resolve(["..", ...parts, "x"].join("/"), origin);
      } catch (error) {
        expect(error.code).toBe("invalid");
      }
      expect(isOnOriginsHost(address, parseOrigin(origin))).toBe(true);
    }),
    { seed: 16, numRuns: 500 },
  );
});

test("a listing gives each submodule that has a path, and none whose name climbs", () => {
  const entries = [
    "submodule.a.b.path\nvendor/a/",
    "submodule.a.b.url\n../a",
    "submodule.a.b.update\n!run this",
    "submodule.pathless.url\n../b",
    "submodule.../../hooks.path\nc",
  ];
  expect(parseSubmodules(entries.join("\0"))).toEqual([{ name: "a.b", path: "vendor/a", url: "../a" }]);
});
