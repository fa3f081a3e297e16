import fc from "fast-check";
import { expect, test } from "vitest";
import { gitea } from "./gitea";
import { matches } from "./protection";

test.each([
  ["acme/shop", undefined, "https://git.test/api/v1"],
  ["tools/gitea/acme/shop", undefined, "https://git.test/tools/gitea/api/v1"],
  ["acme/shop", "https://web.test:3000", "https://web.test:3000/api/v1"],
  ["acme/shop", "https://web.test/api", "https://web.test/api/v1"],
  ["acme/shop", "https://web.test/gitea/api/v1", "https://web.test/gitea/api/v1"],
])("the origin %s with the typed address %s has its API at %s", (path, typed, apiUrl) => {
  expect(gitea.locate({ site: "https://git.test", path }, typed)).toEqual({
    repository: "acme/shop",
    apiUrl,
  });
});

test.each(["shop", "acme/sh op", "acme/shop/", "acme/..", ""])(
  "the origin %j is no repository of Gitea's",
  (path) => {
    expect(gitea.locate({ site: "https://git.test", path }, undefined)).toBeNull();
  },
);

test("a required check's pattern matches as the regular expression for it would", () => {
  const text = (unit) => fc.string({ unit: fc.constantFrom(...unit), maxLength: 7 });
  fc.assert(
    fc.property(text("ab/*"), text("ab/"), (pattern, name) => {
      expect(matches(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("a list whose server ignores the page, or never ends, is given up and not taken for whole", async () => {
  const fetch = async () => Response.json([{ name: "bug" }], { headers: { "x-total-count": "1000000" } });
  const forge = gitea.open({ apiUrl: "https://git.test/api/v1", fetch }, "acme/shop", "token");
  await expect(forge.listLabels()).rejects.toThrow("larger than Lazy reads");
});
