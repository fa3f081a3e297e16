import { expect, test } from "vitest";
import { checkImports } from "./check-imports";
import { WORKER } from "./table";

const check = (sources: Record<string, string>) => checkImports({ [WORKER.main]: "", ...sources });

test.each([
  ["packages/git/src/a.ts", 'import { a } from "@lazy/core/errors"; import "zod"; import "../b";'],
  ["apps/cli/src/a.ts", 'import type { A } from "@lazy/api/router"; type B = import("@lazy/api/router").B;'],
  ["packages/core/src/a.test.ts", 'import "@lazy/engine/engine"; import "../../db/src/client";'],
  ["packages/core/src/a.ts", '// import "@lazy/db/client"\nconst text = `import "@lazy/db/client"`;'],
  ["e2e/a.spec.ts", 'import "@lazy/engine/engine";'],
])("%s may say %s", (file, source) => {
  expect(check({ [file]: source })).toEqual([]);
});

test.each([
  [
    "packages/core/src/a.ts",
    '\nimport type { Db } from "@lazy/db/client";',
    ":2: packages/core may not import db",
  ],
  ["packages/runner/src/a.ts", 'export * from "@lazy/db/client";', "may not import db"],
  ["packages/runner/src/a.ts", 'export { a } from "@lazy/db/client";', "may not import db"],
  ["packages/api/src/a.ts", 'await import("@lazy/git/refs");', "may not import git"],
  ["infra/a.js", 'require("@lazy/core/errors");', "may not import core"],
  ["apps/web/src/page.tsx", 'import "@lazy/testkit/install"; const a = <p />;', "may not import testkit"],
  ["apps/cli/src/a.ts", 'import { type A } from "@lazy/api/router";', "only the types of api"],
  ["packages/git/src/a.ts", 'import "../../core/src/errors";', "leaves packages/git"],
  ["packages/git/src/a.ts", 'import "./a.test";', "is a test"],
  ["packages/new/src/a.ts", 'import "zod";', "not in the table"],
])("%s may not say %s", (file, source, breach) => {
  expect(check({ [file]: source })).toEqual([expect.stringContaining(breach)]);
});

test("the worker reaches the engine only through a dynamic import of the control role", () => {
  const engine = 'import "@lazy/engine/engine";';
  const control = `./${WORKER.control.replace("apps/worker/src/", "").replace(".ts", "")}`;
  const worker = (main: string, log = "") =>
    check({
      [WORKER.main]: `${main}; await import("./turns");`,
      [WORKER.control]: engine,
      "apps/worker/src/turns.ts": 'import "./log"; import type { E } from "@lazy/engine/engine";',
      "apps/worker/src/log.ts": log,
    });
  expect(worker(`await import("${control}")`)).toEqual([]);
  expect(worker(`import "${control}"`)).toEqual([
    expect.stringContaining(`${WORKER.control}:1: the turns role`),
  ]);
  expect(worker("", engine)).toEqual([expect.stringContaining("log.ts:1: the turns role")]);
});
