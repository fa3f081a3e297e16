import { join } from "node:path";
import { build } from "../build/build";
import { buildSandboxImage } from "../build/sandbox-image";
import { clusterVersion } from "../postgres/find-postgres";
import { Problem } from "../problem";
import { BUBBLEWRAP, GIT, GIT_LFS, postgres, SSH } from "../programs/catalogue";
import { ensurePrograms } from "../programs/ensure-programs";
import { MISE } from "../programs/toolchains";
import type { Mode } from "../serve/children";
import { readConfig } from "../serve/config";
import { lockDataFolder } from "../serve/data-folder";
import { checkPort, checkServers } from "../serve/preflight";
import { runInstall } from "../serve/run-install";
import { loadSecrets } from "../serve/secrets";

/** `npm start` and `npm run dev`. Everything that can be refused is checked before anything slow runs. */
export async function serve(mode: Mode, args: string[]): Promise<number> {
  if (args.length > 0) {
    throw new Problem(
      "Lazy is configured by variables, not arguments, as in `PORT=3001 npm start`. See docs/running.md.",
    );
  }
  const config = readConfig(process.env);
  const folder = await lockDataFolder(config.dataDir);
  await checkPort(config);
  await checkServers(config);
  const secrets = loadSecrets(config.dataDir);

  const database = config.databaseUrl ? [] : [postgres(clusterVersion(join(config.dataDir, "postgres")))];
  const sandbox = config.sandbox.name === "bubblewrap" ? [BUBBLEWRAP] : [];
  await ensurePrograms([GIT, GIT_LFS, SSH, MISE, ...database, ...sandbox]);
  await buildSandboxImage(config.sandbox);
  // In development, the web server and the worker run from source.
  await (mode === "development" ? build("@lazy/cli") : build());
  await runInstall({ mode, config, secrets, folder });
  return 0;
}
