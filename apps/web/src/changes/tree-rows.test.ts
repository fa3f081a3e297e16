import fc from "fast-check";
import { expect, test } from "vitest";
import { groupRows, treeRows } from "./tree-rows";

const path = fc
  .array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join("/"));

test("the tree has each file once, and the rows above it spell its path", () => {
  const holds = fc.property(fc.uniqueArray(path), (paths) => {
    const above: string[] = [];
    const spelt: string[] = [];
    for (const row of treeRows([...paths.entries()], new Set())) {
      above.splice(row.depth, above.length, row.name);
      if (row.kind === "file") spelt[row.index] = above.join("/");
    }
    expect(spelt).toEqual(paths);
  });
  fc.assert(holds, { seed: 7 });
});

test("a child whose files are all shown under a sibling still lists them", () => {
  const groups = [
    { title: "Tax", start: 0, also_changed: ["src/cart.js"] },
    { title: "Credit", start: 0, also_changed: [] },
  ];
  const rows = groupRows(groups, [...["src/credit.js", "src/cart.js"].entries()], new Set());
  expect(rows).toMatchObject([
    { kind: "folder", name: "Tax" },
    { name: "cart.js", index: 1, alsoIn: 0 },
    { kind: "folder", name: "Credit" },
    { name: "credit.js", index: 0 },
    { name: "cart.js", index: 1 },
  ]);
  expect(groupRows(groups, [[0, "src/credit.js"]], new Set()).map(({ name }) => name)).toEqual([
    "Credit",
    "credit.js",
  ]);
});
