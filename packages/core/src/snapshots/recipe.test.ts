import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { recipeOf, whyCold } from "./recipe";
import { describeUse } from "./snapshot-use";

const SEEDED = { seed: 20_270_101, numRuns: 300 };

/** Few letters, and those that separate fields, so that ingredients often differ only in where one ends. */
const word = fc.string({ unit: fc.constantFrom("a", "b", " ", '"', ",", "\0"), maxLength: 2 });
const byKey = (record, key) =>
  fc.uniqueArray(fc.record(record), { selector: (one) => one[key], maxLength: 3 });
const PARTS = {
  install: fc.record({ command: word, generation: fc.nat(1) }),
  system: fc.array(word, { maxLength: 2 }),
  tools: fc.array(word, { maxLength: 2 }),
  variables: byKey({ name: word, value: word, is_secret: fc.boolean() }, "name"),
  hosts: fc.uniqueArray(word, { maxLength: 2 }),
  files: byKey({ path: word, mode: fc.constantFrom("file", "executable", "link"), digest: word }, "path"),
};
const ingredients = fc.record(PARTS);
const change = fc.oneof(...Object.entries(PARTS).map(([name, part]) => fc.record({ [name]: part })));

const unordered = ({ install, variables, hosts, files, ...rest }) => ({
  ...install,
  ...rest,
  sets: [variables, hosts, files].map((list) => new Set(list.map((one) => JSON.stringify(one)))),
});

test("two installs have one key exactly if all that they can see is the same", () => {
  fc.assert(
    fc.property(ingredients, change, (one, changed) => {
      const other = { ...one, ...changed };
      expect(recipeOf(one).key === recipeOf(other).key).toBe(
        isDeepStrictEqual(unordered(one), unordered(other)),
      );
    }),
    SEEDED,
  );
});

test("the order of files, variables and hosts is no part of the key", () => {
  fc.assert(
    fc.property(ingredients, (one) => {
      const [files, variables, hosts] = [one.files, one.variables, one.hosts].map((list) =>
        list.toReversed(),
      );
      expect(recipeOf({ ...one, files, variables, hosts }).key).toBe(recipeOf(one).key);
    }),
    SEEDED,
  );
});

const file = (path, digest = "1", mode = "file") => ({ path, mode, digest });
const BASE = {
  install: { command: "npm ci", generation: 0 },
  system: ["bubblewrap"],
  tools: ["node 22"],
  variables: [{ name: "TOKEN", value: "hunter2-hunter2", is_secret: true }],
  hosts: [],
  files: [file("a"), file("b"), file("c"), file("d")],
};

test.for([
  [{}, "the snapshot had been evicted from the runner's disk"],
  [{ install: { command: "other", generation: 1 } }, "an admin discarded the project's snapshots"],
  [{ install: { command: "other", generation: 0 } }, "automation.install changed"],
  [{ system: ["podman"] }, "the sandbox's image or system changed"],
  [{ tools: ["node 24"] }, "the project's tools changed"],
  [{ variables: [] }, "the project's variables changed"],
  [{ hosts: ["example.test"] }, "sandbox.allow_hosts changed"],
  [{ files: [file("a"), file("b", "2"), file("c", "1", "executable"), file("e")] }, "b, c, d, e changed"],
  [
    { files: [..."abcdefghijklmnop"].map((path) => file(path)) },
    "e, f, g, h, i, j, k, l, m, n and 2 others changed",
  ],
])("a cold start names its cause: %$", ([changed, cause]) => {
  expect(describeUse(whyCold(recipeOf(BASE), recipeOf({ ...BASE, ...changed })))).toBe(
    `Started cold: ${cause}.`,
  );
});

test("a recipe, which a runner stores, holds no variable's value", () => {
  expect(JSON.stringify(recipeOf(BASE))).not.toContain("hunter2");
});
