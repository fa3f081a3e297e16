// Adds this version's archive to the fixtures that every later version must restore.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { readyToRun } from "@lazy/infra/build/ready-to-run";
import { ROOT } from "@lazy/infra/paths";
import { loadSecrets } from "@lazy/infra/serve/secrets";
import { apiClient } from "@lazy/testkit/api-client";
import { FIXTURE, FIXTURES, readInstall } from "@lazy/testkit/backup-fixture";
import startPostgres from "@lazy/testkit/global-setup";
import { npmRun } from "@lazy/testkit/npm-script";
import { startTestServer } from "@lazy/testkit/test-server";
import { fill } from "./fill";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const archive = join(FIXTURES, `${version}.tar.gz`);
if (existsSync(archive)) {
  console.error(
    `${archive} exists, and a released version's fixture never changes. Raise the version first.`,
  );
  process.exit(1);
}

await readyToRun();
const { email, password, token, publicUrl } = FIXTURE;
const LAZY_DATA_DIR = mkdtempSync(join(tmpdir(), "lazy-fixture-"));
const stopPostgres = await startPostgres();
const server = await startTestServer({
  env: {
    LAZY_DATA_DIR,
    LAZY_SECRET_KEY: loadSecrets(LAZY_DATA_DIR).secretKey,
    LAZY_PUBLIC_URL: publicUrl,
    LAZY_ADMIN_EMAIL: email,
    LAZY_ADMIN_PASSWORD: password,
    LAZY_ADMIN_TOKEN: token,
  },
});
try {
  const api = apiClient(server.url, token);
  await fill({ ...server, api, token });
  const { db } = server.engine;
  while (await db.outbox.count()) await sleep(100);
  // A runner is named after its machine.
  await db.runner.updateMany({ data: { name: "worker" } });
  const seen = JSON.stringify(await readInstall(api, db));
  const { code, output } = await npmRun("backup", [archive], {
    LAZY_DATA_DIR,
    DATABASE_URL: server.env.DATABASE_URL,
  });
  if (code !== 0) throw new Error(output);
  writeFileSync(join(FIXTURES, `${version}.seen.json.gz`), gzipSync(seen));
  console.log(`Wrote ${archive}, and beside it what the install showed.`);
} finally {
  await server.close();
  await stopPostgres();
  rmSync(LAZY_DATA_DIR, { recursive: true });
}
