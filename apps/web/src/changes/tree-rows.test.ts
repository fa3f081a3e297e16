import fc from "fast-check";
import { expect, test } from "vitest";
import { treeRows } from "./tree-rows";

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
