import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { expect, test } from "vitest";
import { BREAKAGES } from "./breakages";

test("each breakage of the chaos proof still finds the code that it breaks", () => {
  const edits = Object.values(BREAKAGES).flatMap(({ edits }) => edits);
  expect(edits.length).toBeGreaterThan(5);
  const stale = edits.filter(
    ({ file, from }) => !readFileSync(join(ROOT, "packages", file), "utf8").includes(from),
  );
  expect(stale).toEqual([]);
});
