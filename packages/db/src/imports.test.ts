// @module-tag long
import { MIGRATIONS_DIR } from "@lazy/infra/paths";
import { query } from "@lazy/infra/postgres/server";
import { createTestDatabase } from "@lazy/testkit/test-database";
import { expect, onTestFinished, test } from "vitest";
import { applyMigrations, readMigrations } from "./migrate";

test("a task that @lazy asked for still opens its pull request, and gains its issue's link", async () => {
  const { url, drop } = await createTestDatabase({ empty: true });
  onTestFinished(drop);
  const all = readMigrations(MIGRATIONS_DIR);
  const at = all.findIndex(({ name }) => name.endsWith("_imports"));
  await applyMigrations(url, all.slice(0, at));
  const id = "'00000000-0000-4000-8000-000000000000'";
  await query(
    url,
    `INSERT INTO "Team" (id, slug) VALUES (${id}, 'team');
     INSERT INTO "User" (id, email, name) VALUES (${id}, 'a@example.com', 'A');
     INSERT INTO "Project" (id, "teamId", slug) VALUES (${id}, ${id}, 'shop');
     INSERT INTO "ForgeLink" ("projectId", "teamId", "apiUrl", "setByOperator", "repositoryId", repository, "webUrl", "sealedToken", "writesAs", "issuesReadAt")
       VALUES (${id}, ${id}, '', false, '1', 'acme/shop', 'https://example.test/acme/shop', '', '', now());
     INSERT INTO "Task" (id, "projectId", "ownerId", code, goal, prompt, type, issue, "updatedAt")
       SELECT gen_random_uuid(), ${id}, ${id}, code, '', '', 'task', issue, now()
       FROM (VALUES ('asked', 7), ('plain', NULL)) AS given (code, issue)`,
  );
  await applyMigrations(url, all);
  expect(await query(url, `SELECT "wantsPull", "issueUrl" FROM "Task" ORDER BY code`)).toEqual([
    { wantsPull: true, issueUrl: "https://example.test/acme/shop/issues/7" },
    { wantsPull: false, issueUrl: null },
  ]);
});
