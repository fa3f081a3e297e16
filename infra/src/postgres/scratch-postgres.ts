import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "../problem";
import { freePort } from "../processes/ports";
import { createCluster } from "./cluster";
import { findPostgres } from "./find-postgres";
import { databaseUrl, POSTGRES_STOP_MS, startServer, untilServing } from "./server";

/** A private, empty server that is deleted when it stops. */
export async function startScratchPostgres(): Promise<{ url: string; stop(): Promise<void> }> {
  const bin = findPostgres();
  if (!bin) throw new Problem("PostgreSQL's server is not installed. `npm test` installs it.");
  const home = mkdtempSync(join(tmpdir(), "lazy-postgres-"));
  const password = randomBytes(16).toString("hex");
  const cluster = { bin, folder: join(home, "postgres"), password, throwAway: true };
  await createCluster(cluster);
  const port = await freePort();
  const server = startServer(cluster, port);
  const url = databaseUrl(cluster, port, "postgres");
  await untilServing(server, url);
  return {
    url,
    async stop() {
      await server.stop(POSTGRES_STOP_MS);
      rmSync(home, { recursive: true, force: true });
    },
  };
}
