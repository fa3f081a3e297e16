import { randomUUID } from "node:crypto";
import { MIGRATIONS_DIR } from "@lazy/infra/paths";
import { query } from "@lazy/infra/postgres/server";
import { createTestDatabase } from "@lazy/testkit/test-database";
import { expect, onTestFinished, test } from "vitest";
import { applyMigrations, readMigrations } from "./migrate";

test("turns, checks and previews in every state become runs with their ids, leases and results", async () => {
  const { url, drop } = await createTestDatabase({ empty: true });
  onTestFinished(drop);
  const all = readMigrations(MIGRATIONS_DIR);
  const earlier = all.slice(
    0,
    all.findIndex(({ name }) => name.endsWith("one_kind_of_run")),
  );
  await applyMigrations(url, earlier);

  async function insert(table: string, fields: object): Promise<string> {
    const row = { id: randomUUID(), ...fields };
    const columns = Object.keys(row).map((name) => `"${name}"`);
    await query(
      url,
      `INSERT INTO "${table}" (${columns}) VALUES (${Object.values(row).map((value) => `'${value}'`)})`,
    );
    return row.id;
  }
  const at = "2026-01-02T03:04:05.000Z";
  const teamId = await insert("Team", { slug: "team" });
  const projectId = await insert("Project", { teamId, slug: "shop" });
  const ownerId = await insert("User", { email: "a@example.com", name: "A" });
  const taskId = await insert("Task", {
    projectId,
    ownerId,
    code: "c",
    goal: "",
    prompt: "",
    type: "task",
    updatedAt: at,
  });
  const words = [
    "cause",
    "startedBy",
    "ownerName",
    "ownerEmail",
    "headBefore",
    "agent",
    "harness",
    "effort",
    "credential",
  ];
  const turnId = await insert("Turn", {
    taskId,
    sequence: 1,
    actor: "human",
    ...Object.fromEntries(words.map((name) => [name, ""])),
  });
  const acceptId = await insert("Accept", {
    taskId,
    actor: "human",
    author: "A",
    statusBefore: "blocked",
    target: "main",
    head: "h",
  });
  const check = (tree, fields) =>
    insert("Check", { acceptId, tree, commit: "c", onto: "o", createdAt: at, ...fields });
  const preview = (fields) =>
    insert("Preview", { teamId, taskId, commit: "c", usedAt: at, createdAt: at, ...fields });
  const leased = () => ({ state: "leased", claimKey: randomUUID(), leaseExpiresAt: at });
  const [checkLease, previewLease] = [leased(), leased()];
  const kept = (lease) => ({ ...lease, leaseExpiresAt: new Date(at) });
  const ended = { state: "ended", leaseExpiresAt: null };

  const expected = [
    [
      await insert("Run", { teamId, taskId, turnId, createdAt: at }),
      { kind: "turn", state: "queued", taskId, turnId },
    ],
    [
      await check("1", { attempt: 1, mishaps: 1 }),
      { kind: "check", state: "queued", attempt: 1, requeues: 1 },
    ],
    [await check("2", { ...checkLease, attempt: 2 }), { kind: "check", ...kept(checkLease), attempt: 2 }],
    [await check("3", { state: "ended", leaseExpiresAt: at }), { kind: "check", ...ended, failure: null }],
    [await check("4", { state: "ended", failure: "Red" }), { kind: "check", ...ended, failure: "Red" }],
    [await preview({}), { kind: "preview", state: "queued", attempt: 0 }],
    [await preview({ ...previewLease, isUp: true }), { kind: "preview", ...kept(previewLease), attempt: 1 }],
    [await preview({ state: "ended", failure: "Idle" }), { kind: "preview", ...ended, failure: "Idle" }],
  ];
  await applyMigrations(url, all);

  const runs = await query(url, `SELECT * FROM "Run"`);
  expect(runs).toHaveLength(expected.length);
  for (const [id, fields] of expected)
    expect(runs.find((run) => run.id === id)).toMatchObject({
      teamId,
      projectId,
      taskId: null,
      createdAt: new Date(at),
      ...fields,
    });
  expect(await query(url, `SELECT tree FROM "Check" JOIN "Run" USING (id) WHERE failure = 'Red'`)).toEqual([
    { tree: "4" },
  ]);
  expect(await query(url, `SELECT result, tail, head FROM "Check" ORDER BY tree`)).toEqual(
    [
      [null, ""],
      [null, ""],
      ["passed", ""],
      ["failed", "Red"],
    ].map(([result, tail]) => ({ result, tail, head: "h" })),
  );
  expect(await query(url, `SELECT state FROM "Preview" JOIN "Run" USING (id) WHERE "isUp"`)).toEqual([
    { state: "leased" },
  ]);
  await expect(insert("Run", { teamId, projectId, taskId, kind: "check" })).rejects.toThrow(
    "only_a_turn_has_a_task",
  );
});
