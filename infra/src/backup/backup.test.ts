// @module-tag long

import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { applyMigrations, readMigrations } from "@lazy/db/migrate";
import { sweepUploads } from "@lazy/engine/features/attachments/sweep-uploads";
import { readArchive, storePieces } from "@lazy/engine/kernel/files/conversation-files";
import { attachedFolder, uploadsFolder } from "@lazy/engine/kernel/files/file-store";
import { sweepAttached } from "@lazy/engine/kernel/files/sweep-attached";
import { sweepConversation } from "@lazy/engine/kernel/files/sweep-conversation";
import { sha256 } from "@lazy/engine/kernel/secrets";
import { hashedFilePath, listHashedFiles, storeHashedFile } from "@lazy/git/hashed-files";
import { emptyInstall } from "@lazy/testkit/empty-install";
import { finishedTask, startByHand } from "@lazy/testkit/hand-runner";
import { cloneWithLfs, createHostedLfsProject, createLfsRepository, signedGitUrl } from "@lazy/testkit/lfs";
import { MCP_TOKEN, startMcpServer } from "@lazy/testkit/mcp-server";
import { startModelServer } from "@lazy/testkit/model-server";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { startTestServer, type TestServer } from "@lazy/testkit/test-server";
import { upload } from "@lazy/testkit/uploads";
import { create, extract } from "tar";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { MIGRATIONS_DIR } from "../paths";
import { query, withConnection } from "../postgres/server";
import { repositoryIn } from "./repositories";
import { restoreBackup } from "./restore-backup";
import { writeBackup } from "./write-backup";

type Install = { DATABASE_URL: string; LAZY_DATA_DIR: string };

const MIGRATIONS = readMigrations(MIGRATIONS_DIR);
const AWKWARD = "Tabs\t, \\N, \\., quotes ' \" and 🙂\r\n\\.\nafter";
const HEADERS = { "x-proxy-token": "token-of-the-proxy" };

let server: TestServer;
let source: Install;
let archive: Buffer;
let parked: { id: string; projectId: string; branch: string; head: string; looseCommit: string };

async function backUp(install = source): Promise<Buffer> {
  const output = new PassThrough();
  const where = { databaseUrl: install.DATABASE_URL, dataDir: install.LAZY_DATA_DIR };
  const options = { ...where, migrations: MIGRATIONS, secretKey: undefined, archiveKey: false };
  return (await Promise.all([buffer(output), writeBackup(options, output)]))[0];
}

function restore(bytes: Buffer, install: Install, migrations = MIGRATIONS) {
  const where = { databaseUrl: install.DATABASE_URL, dataDir: install.LAZY_DATA_DIR };
  return restoreBackup(Readable.from([bytes]), { ...where, migrations, settleKey() {} });
}

/** Every table, but for those that a running server keeps changing. */
async function rowsOf({ DATABASE_URL }: Install) {
  const tables = await query(
    DATABASE_URL,
    `SELECT tablename AS name FROM pg_tables
     WHERE schemaname = 'public' AND tablename NOT IN ('Pulse', 'Outbox', '_prisma_migrations')`,
  );
  const selects = tables.map(({ name }) => `SELECT '${name}' || to_jsonb(t)::text AS row FROM "${name}" t`);
  return tables.length ? query(DATABASE_URL, `${selects.join(" UNION ALL ")} ORDER BY 1`) : [];
}

const schemaOf = ({ DATABASE_URL }: Install) =>
  query(
    DATABASE_URL,
    `SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
     UNION ALL SELECT sequencename, last_value::text FROM pg_sequences WHERE schemaname = 'public' ORDER BY 1`,
  );

const gitIn = (install: Install, ...args: string[]) =>
  git(repositoryIn(install.LAZY_DATA_DIR, parked.projectId), ...args);

/** The archive, validly repacked after an edit of its files. */
function edited(edit: (folder: string) => void): Promise<Buffer> {
  const cwd = mkdtempSync(join(server.scratch, "edit-"));
  extract({ cwd, sync: true }).end(archive);
  edit(cwd);
  return create({ cwd, gzip: true }, readdirSync(cwd, { recursive: true, encoding: "utf8" })).concat();
}

async function storeCredentials(project: string) {
  const key = "sk-dummy-0123456789";
  const [tracker, model] = [
    await startMcpServer(),
    await startModelServer({ key, script: () => ({ text: "Hi" }) }),
  ];
  await server.api.settings.save.mutate({ project, toml: `mcp.tracker.url = "${tracker.url}"` });
  await server.api.mcpServers.setCredential.mutate({ project, name: "tracker", value: MCP_TOKEN });
  await server.api.teams.setModelKey.mutate({ team: "default", key, endpoint: model.url, headers: HEADERS });
  await Promise.all([tracker.close(), model.close()]);
}

beforeAll(async () => {
  server = await startTestServer();
  source = server.env as Install;
  const { project } = await createProject(server);
  await acceptTask(server, await finishedTask(server, project, { "done.txt": "Done\n" }));
  const { name, run } = await startByHand(server, project, { prompt: AWKWARD });
  await run.commit({ "work.txt": "Work\n" });
  await run.write({ "loose.txt": "Loose\n" });
  await run.attach("test.log", AWKWARD);
  const given = await upload(server, project, "given.log", AWKWARD);
  await server.api.tasks.edit.mutate({ project, task: run.task.id, attachments: [given.id] });
  await run.save({ conversation: { id: "talk", archive: gzipSync(AWKWARD).toString("base64") } });
  while (await run.finish());
  await storeCredentials(project);
  const dueNow = () => server.engine.db.outbox.count({ where: { job: { not: "uploads.sweep" } } });
  await vi.waitUntil(async () => (await dueNow()) === 0, { timeout: 120_000 });
  const branch = await server.engine.db.branch.findFirstOrThrow({ where: { task: { code: name.task } } });
  parked = { ...branch, id: branch.taskId, branch: branch.name };
  archive = await backUp();
});
afterAll(() => server.close());

test("a restore gives back every row, constraint, counter and ref, also where Lazy has been started", async () => {
  const target = await emptyInstall({ started: true });
  await restore(archive, target);
  expect(JSON.stringify(await rowsOf(target))).toContain("🙂");
  expect(await rowsOf(target)).toEqual(await rowsOf(source));
  expect(await schemaOf(target)).toEqual(await schemaOf(source));
  expect(await gitIn(target, "show-ref", "--head")).toBe(await gitIn(source, "show-ref", "--head"));
  expect(readdirSync(target.LAZY_DATA_DIR)).toEqual(["files", "repos"]);
  const restored = { db: server.engine.db, env: { dataDir: target.LAZY_DATA_DIR } };
  expect(String(gunzipSync(await readArchive(restored, parked)))).toBe(AWKWARD);
  const attached = attachedFolder(restored.env, parked.projectId, parked.id);
  expect(readFileSync(hashedFilePath(attached, sha256(AWKWARD)), "utf8")).toBe(AWKWARD);
  const [{ uploadId }] = await query(target.DATABASE_URL, 'SELECT * FROM "Attachment"');
  const uploaded = uploadsFolder(restored.env, parked.projectId, uploadId);
  expect(readFileSync(hashedFilePath(uploaded, sha256(AWKWARD)), "utf8")).toBe(AWKWARD);
  const [credential] = await query(target.DATABASE_URL, 'SELECT * FROM "McpCredential"');
  const [key] = await query(
    target.DATABASE_URL,
    'SELECT * FROM "ModelKey" WHERE "sealedHeaders" IS NOT NULL',
  );
  expect(server.engine.secrets.open(credential.sealedValue, credential.projectId)).toBe(MCP_TOKEN);
  expect(server.engine.secrets.open(key.sealedHeaders, key.teamId)).toContain(HEADERS["x-proxy-token"]);
});

test("a task's refs go by its row when turns have moved them on, and a commit with no ref is kept", async () => {
  const ahead = await emptyInstall();
  await restore(archive, ahead);
  const commit = (message: string) =>
    gitIn(ahead, "commit-tree", "-p", parked.head, "-m", message, "HEAD^{tree}");
  const looseRef = `refs/lazy/tasks/${parked.id}/loose/${parked.looseCommit}`;
  const unpushed = await commit("An accept's, stored but not pushed");
  await gitIn(ahead, "update-ref", `refs/heads/${parked.branch}`, await commit("Later"));
  await gitIn(ahead, "update-ref", "-d", looseRef);

  const target = await emptyInstall();
  await restore(await backUp(ahead), target);
  expect(await gitIn(target, "rev-parse", parked.branch)).toBe(parked.head);
  expect(await gitIn(target, "show", `${looseRef}:loose.txt`)).toBe("Loose");
  expect(await gitIn(target, "cat-file", "-t", unpushed)).toBe("commit");
});

test("no conversation, attached file or upload is swept while a backup runs", async () => {
  const folder = attachedFolder(server.engine.env, parked.projectId, parked.id);
  const stray = uploadsFolder(server.engine.env, parked.projectId, crypto.randomUUID());
  const unused = { oid: sha256("unused"), size: 6 };
  const sweepUnusedPiece = async () => {
    await storePieces(server.engine.env, parked, { base: null, parts: [btoa("unused")] });
    return sweepConversation(server.engine, parked.id);
  };
  await withConnection(source.DATABASE_URL, async (blocker) => {
    await blocker.query('BEGIN; LOCK "Price"');
    const backup = backUp();
    await expect.poll(sweepUnusedPiece).toBe(false);
    await storeHashedFile(folder, unused, Readable.from([Buffer.from("unused")]));
    expect(await sweepAttached(server.engine, parked)).toBe(false);
    await storeHashedFile(stray, unused, Readable.from([Buffer.from("unused")]));
    expect(await sweepUploads(server.engine, parked.projectId)).not.toBe("done");
    expect(await listHashedFiles(stray)).toHaveLength(1);
    await blocker.query("COMMIT");
    await backup;
  });
  await expect.poll(() => sweepUploads(server.engine, parked.projectId)).toBe("done");
  expect(await listHashedFiles(stray)).toEqual([]);
  await expect.poll(() => sweepConversation(server.engine, parked.id)).toBe(true);
  await expect.poll(() => sweepAttached(server.engine, parked)).toBe(true);
  expect(await listHashedFiles(folder)).toMatchObject([{ oid: sha256(AWKWARD) }]);
});

test("no accept can store a commit between a backup's snapshot and its reading of the refs", async () => {
  const install = await emptyInstall();
  await restore(archive, install);
  const url = install.DATABASE_URL;
  const writeAccepts = () => query(url, 'BEGIN; LOCK "Accept" IN ROW EXCLUSIVE MODE NOWAIT; COMMIT');
  await withConnection(url, async (blocker) => {
    await blocker.query('BEGIN; LOCK "Team"');
    const backup = backUp(install);
    await expect
      .poll(() =>
        query(
          url,
          `SELECT FROM pg_locks WHERE NOT granted AND ${blocker.processID} = ANY(pg_blocking_pids(pid))`,
        ),
      )
      .toHaveLength(1);
    await expect(writeAccepts()).rejects.toThrow("could not obtain lock");
    await blocker.query("COMMIT");
    await backup;
  });
});

test("an archive from an older schema is loaded as it was, and then migrated", async () => {
  const sql = 'ALTER TABLE "Task" RENAME goal TO aim; UPDATE "Task" SET aim = upper(aim)';
  const later = [...MIGRATIONS, { name: "99990101000000_aim", sql, checksum: "0" }];
  const target = await emptyInstall();
  await applyMigrations(target.DATABASE_URL, later);
  expect((await restore(archive, target, later)).migrated).toEqual(["99990101000000_aim"]);
  expect(await query(target.DATABASE_URL, 'SELECT DISTINCT aim FROM "Task"')).toEqual([
    { aim: "DO THE WORK" },
  ]);
});

const change = (file: string, how: (bytes: Buffer) => Buffer | string) => () =>
  edited((folder) => {
    const path = join(folder, file.replace("ID", parked.projectId));
    writeFileSync(path, how(readFileSync(path)));
  });
const flipped = (bytes: Buffer) =>
  Buffer.from(bytes.map((byte, at) => (at === bytes.length >> 1 ? ~byte : byte)));

test.each([
  ["is empty", () => Buffer.alloc(0), "damaged"],
  ["is some other file", () => Buffer.from("Shopping list\n"), "not a backup of Lazy"],
  ["is some other compressed file", () => gzipSync("Shopping list\n".repeat(100)), "not a backup of Lazy"],
  ["is cut in half", () => archive.subarray(0, archive.length >> 1), "cut short"],
  ["lacks its last byte", () => archive.subarray(0, -1), "cut short"],
  ["has one wrong byte", () => flipped(archive), "damaged"],
  [
    "lacks a table",
    () => edited((folder) => rmSync(join(folder, "tables/Turn.tsv"))),
    "lacks tables/Turn.tsv",
  ],
  ["lacks some rows", change("tables/Turn.tsv", () => ""), "has 0 of its 2 rows"],
  ["has a damaged repository", change("repos/ID.pack", flipped), "cannot be rebuilt"],
  ["has a newer format", change("manifest.json", () => '{"format": 99}'), "newer"],
  [
    "has an unknown migration",
    change("manifest.json", (json) => `${json}`.replace("_init", "_new")),
    "newer",
  ],
])("an archive that %s is refused, and leaves the install empty", async (_, make, cause) => {
  const target = await emptyInstall();
  await expect(restore(await make(), target)).rejects.toThrow(
    new RegExp(`${cause}.*Nothing was restored`, "s"),
  );
  expect([await rowsOf(target), readdirSync(target.LAZY_DATA_DIR)]).toEqual([[], []]);
});

test("an install that has accounts or repositories is refused, and keeps them", async () => {
  const before = await rowsOf(source);
  await expect(restore(archive, source)).rejects.toThrow("not empty: it has accounts");
  const sameFolder = { ...(await emptyInstall()), LAZY_DATA_DIR: source.LAZY_DATA_DIR };
  await expect(restore(archive, sameFolder)).rejects.toThrow("holds repositories");
  expect(await rowsOf(source)).toEqual(before);
  expect(await gitIn(source, "rev-parse", parked.branch)).toBe(parked.head);
});

test("another program's tables are neither backed up nor dropped, nor taken for Lazy's", async () => {
  const shared = await emptyInstall({ started: true });
  await query(shared.DATABASE_URL, "CREATE TABLE invoices AS SELECT 7 AS total");
  await restore(archive, shared);
  expect(await query(shared.DATABASE_URL, "SELECT total FROM invoices")).toEqual([{ total: 7 }]);
  expect(String(gunzipSync(await backUp(shared)))).not.toContain("invoices");

  const clashing = await emptyInstall();
  await query(clashing.DATABASE_URL, 'CREATE TABLE "Task" (id int)');
  await expect(restore(archive, clashing)).rejects.toThrow("tables of another program");
});

test("an empty install is refused while Lazy runs on it, or another restore does", async () => {
  const target = await emptyInstall({ started: true });
  const url = target.DATABASE_URL;
  // A pulse that is newer at every read, however slow the machine is.
  await query(url, 'DROP TABLE "Pulse"; CREATE VIEW "Pulse" AS SELECT clock_timestamp() AS "beatAt"');
  await expect(restore(archive, target)).rejects.toThrow("Lazy is running on this database");

  const busy = await emptyInstall();
  const slow = new PassThrough();
  const where = { databaseUrl: busy.DATABASE_URL, dataDir: busy.LAZY_DATA_DIR };
  const first = restoreBackup(slow, { ...where, migrations: MIGRATIONS, settleKey() {} });
  await expect.poll(() => readdirSync(busy.LAZY_DATA_DIR)).toHaveLength(1);
  await expect(restore(archive, busy)).rejects.toThrow("Another restore");
  slow.end(archive);
  expect((await first).manifest.projects).toHaveLength(1);
});

test("a backup that cannot find a repository names it, and makes no archive without it", async () => {
  const { LAZY_DATA_DIR } = await emptyInstall();
  await expect(backUp({ ...source, LAZY_DATA_DIR })).rejects.toThrow(
    /repository of default\/p-.*Set LAZY_DATA_DIR/,
  );
  expect(readdirSync(LAZY_DATA_DIR)).toEqual([]);
});

test("LFS objects that only Lazy has come back, the origin's are left out, and a changed one is refused", async () => {
  const own = await startTestServer({ control: false });
  onTestFinished(own.close);
  await createHostedLfsProject(own, "default/hosted", { "art.bin": "only here\n" });
  const origin = await createLfsRepository(own.scratch, { "art.bin": "at the origin\n" });
  await own.api.projects.create.mutate({ project: "default/copy", origin });
  await cloneWithLfs(own.scratch, signedGitUrl(own, "default/copy", own.token));
  const bytes = await backUp(own.env as Install);
  expect(String(gunzipSync(bytes))).not.toContain("at the origin");

  const changed = gzipSync(
    Buffer.from(gunzipSync(bytes).toString("latin1").replace("only here", "only HERE"), "latin1"),
  );
  await expect(restore(changed, await emptyInstall())).rejects.toThrow(
    "a stored file of default/hosted has changed",
  );

  const target = await emptyInstall();
  await restore(bytes, target);
  const restored = await startTestServer({
    control: false,
    env: { ...target, LAZY_SECRET_KEY: own.env.LAZY_SECRET_KEY },
  });
  onTestFinished(restored.close);
  const clone = await cloneWithLfs(own.scratch, signedGitUrl(restored, "default/hosted", own.token));
  expect(readFileSync(join(clone, "art.bin"), "utf8")).toBe("only here\n");
});
