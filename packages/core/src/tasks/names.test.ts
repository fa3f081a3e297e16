import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { branchesCollide, chooseBranchName, isBranchName } from "./branch-name";
import { codeFromGoal, codeSchema, freeName } from "./codes";

test("any goal gives a valid code", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "grapheme" }), fc.lorem({ maxCount: 30 }), fc.uuid()), (goal) => {
      expect(codeSchema.safeParse(codeFromGoal(goal)).success).toBe(true);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test.each([
  ["Fix the login bug", "fix-the-login-bug"],
  ["Überprüfe die Größe", "uberprufe-die-grosse"],
  ["ログインを直す", "task"],
  ["Make the importer accept files with a byte order mark", "make-the-importer-accept-files-with-a"],
])("the goal %j gives the code %s", (goal, code) => {
  expect(codeFromGoal(goal)).toBe(code);
});

test("a chosen branch name collides with none that is taken", async () => {
  const part = fc.constantFrom("lazy", "Lazy", "fix", "fix-2", "lazy-fix", "bots");
  const name = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("lazy", "bots/lazy", ""), fc.array(name), async (prefix, taken) => {
      const chosen = await chooseBranchName(prefix, "fix", async (wanted) =>
        taken.filter((branch) => branchesCollide(branch, wanted)),
      );
      expect(taken.filter((branch) => branchesCollide(branch, chosen))).toEqual([]);
      expect(isBranchName(chosen)).toBe(true);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("the name after any number of taken ones is found with few questions", async () => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 100_000 }), async (taken) => {
      let questions = 0;
      const isTaken = (name) => {
        questions++;
        return Number(name.split("-")[1] ?? 1) <= taken;
      };
      expect(await freeName("fix", isTaken)).toBe(`fix-${taken + 1}`);
      expect(questions).toBeLessThanOrEqual(2 * Math.log2(taken) + 2);
    }),
    { seed: 3 },
  );
});

test("Lazy and git agree on what a branch may be called", () => {
  const piece = fc.constantFrom(
    "a",
    "a",
    "é",
    "#",
    "(",
    "@",
    "{",
    ".",
    "/",
    "/",
    ".lock",
    " ",
    "~",
    ":",
    "\\",
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1, maxLength: 4 }), (name) => {
      expect(isBranchName(name)).toBe(
        spawnSync("git", ["check-ref-format", `refs/heads/${name}`]).status === 0,
      );
    }),
    { seed: 4, numRuns: 200 },
  );
});
