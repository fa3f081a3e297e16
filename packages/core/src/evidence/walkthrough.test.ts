import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveWalkthrough, walkthroughOfChildren, withFiles } from "./walkthrough";

const FILES = [
  { path: "README.md", old_path: null },
  { path: "src/cart.js", old_path: "lib/basket.js" },
  { path: "src/tax/rate.js", old_path: null },
  { path: "src2/a.js", old_path: null },
];
const group = (title, ...paths) => ({ title, summary: `About ${title}`, paths });
const pathsOf = (...written) =>
  resolveWalkthrough(written, FILES).groups.map(({ title, paths }) => [title, ...paths]);

test.each([
  ["src/cart.js", ["src/cart.js"]],
  [" ./src/cart.js", ["src/cart.js"]],
  ["/workspace/src/cart.js", ["src/cart.js"]],
  ["/home/ana/work/task/src/tax/", ["src/tax/rate.js"]],
  ["lib/basket.js", ["src/cart.js"]],
  ["src", ["src/cart.js", "src/tax/rate.js"]],
  ["src/tax/**", ["src/tax/rate.js"]],
])("%s selects %s", (path, selected) => {
  expect(pathsOf(group("One", path))[0]).toEqual(["One", ...selected]);
});

test("a file goes to the group that names it most exactly, in the author's order, and the rest come last", () => {
  expect(
    pathsOf(group("All", "src2", "src"), group("Rate", "src/tax/rate.js"), group("Again", "src")),
  ).toEqual([
    ["All", "src2/a.js", "src/cart.js"],
    ["Rate", "src/tax/rate.js"],
    ["Other changes", "README.md"],
  ]);
});

test("wrong paths are named, and an author's own 'Other changes' joins Lazy's without its words", () => {
  const written = [
    group("other changes", "README.md"),
    group("Code", "src", "src2"),
    group("Gone", "cart.js", ""),
  ];
  expect(resolveWalkthrough(written, FILES)).toMatchObject({
    groups: [{ title: "Code" }, { title: "Other changes", summary: "", paths: ["README.md"] }],
    unmatched: ["cart.js", ""],
  });
});

test("a file that two children changed is under the one that changed most, and the other names it", () => {
  const child = (code, lines) => ({
    code,
    goal: code,
    words: "## Report\nDone.\n\nMore.",
    lines: new Map(lines),
  });
  const children = [child("a", [["lib/basket.js", 2]]), child("b", [["src/cart.js", 9]])];
  expect(walkthroughOfChildren(children, FILES.slice(0, 2))).toEqual([
    { title: "a", task: "a", summary: "Done.", paths: [], also_changed: ["src/cart.js"] },
    { title: "b", task: "b", summary: "Done.", paths: ["src/cart.js"], also_changed: [] },
    { title: "Other changes", summary: "", paths: ["README.md"] },
  ]);
});

test("whatever is written, and whatever is committed later, every file is in exactly one group", () => {
  const path = fc
    .array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const files = fc.uniqueArray(fc.record({ path, old_path: fc.option(path) }), {
    selector: (file) => file.path,
  });
  const written = fc.record({
    title: fc.constantFrom("One", "Other changes", ""),
    summary: fc.string(),
    paths: fc.array(fc.oneof(path, fc.string())),
  });
  const sorted = (some) => some.map((file) => file.path).sort();
  fc.assert(
    fc.property(fc.array(written, { minLength: 1 }), files, files, (all, now, later) => {
      const { groups } = resolveWalkthrough(all, now);
      expect(groups.flatMap(({ paths }) => paths).sort()).toEqual(sorted(now));
      expect(sorted(withFiles(groups, later).flatMap((one) => one.files))).toEqual(sorted(later));
    }),
    { seed: 1 },
  );
});
