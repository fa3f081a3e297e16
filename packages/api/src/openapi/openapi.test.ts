import { join } from "node:path";
import { typeSchemas } from "@lazy/testkit/type-schemas";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { appRouter } from "../router";
import { openApiDocument } from "./document";
import { describeTakes, OPERATIONS } from "./operations";

test("the answers' schemas are those of the routers' types (after a change, run vitest with -u)", async () => {
  const { fields, schemas } = typeSchemas(join(import.meta.dirname, "answer-types.ts"), "Answers");
  // A line for each, so that a change shows as a small diff.
  const lines = (named) =>
    Object.keys(named)
      .sort()
      .map((name) => `"${name}": ${JSON.stringify(named[name])}`)
      .join(",\n");
  await expect(
    `{"answers": {\n${lines(fields)}\n}, "schemas": {\n${lines(schemas)}\n}}\n`,
  ).toMatchFileSnapshot("answers.json");
});

test("the document is valid OpenAPI, and has every call that a person can make", async () => {
  const document = JSON.parse(JSON.stringify(openApiDocument("https://lazy.example.com")));
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  const called = Object.entries(appRouter._def.procedures)
    .filter(([path, { _def }]) => !path.startsWith("runner.") && _def.type !== "subscription")
    .map(([path]) => `/api/trpc/${path}`);
  const described = Object.keys(document.paths).filter((path) => path.startsWith("/api/trpc/"));
  expect(described.sort()).toEqual(called.sort());
  expect(
    document.paths["/api/trpc/tasks.create"].post.requestBody.content["application/json"].schema,
  ).toMatchObject({
    required: ["project", "goal"],
    properties: { goal: { maxLength: 500 } },
  });
});

test("the manual lists every operation (after a change, run vitest with -u)", async () => {
  const groups = {};
  for (const [path, [takes, summary]] of Object.entries(OPERATIONS)) {
    const group = path.split(".")[0];
    groups[group] ??= `## ${group}\n\n| Operation | Does | Least token |\n| --- | --- | --- |`;
    groups[group] += `\n| \`${path}\` | ${summary} | ${describeTakes(takes)} |`;
  }
  const top =
    "# Every operation\n\nThis page is made from the API's own description. `/api/openapi.json` has each operation's fields, and [The API](api.md) says how to call one. Beside [the token](tokens.md), its owner's role must allow the call.";
  await expect(`${[top, ...Object.values(groups)].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../../../docs/api-reference.md",
  );
});
