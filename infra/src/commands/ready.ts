import { build, generate } from "../build/build";
import { Problem } from "../problem";
import { BUBBLEWRAP, CHROMIUM, GIT, postgres, REDIS, SSH } from "../programs/catalogue";
import { ensurePrograms } from "../programs/ensure-programs";

/** Goes before a script that would not load in a fresh clone. `bootstrap.js` has installed the packages. */
export async function ready(args: string[]): Promise<number> {
  if (args.length === 0) await generate();
  else if (args.join(" ") === "--all") await readyForTests();
  else throw new Problem("Usage: node infra/bootstrap.js ready [--all]");
  return 0;
}

export async function readyForTests(): Promise<void> {
  await ensurePrograms([GIT, postgres(), { ...BUBBLEWRAP, without: undefined }, REDIS, CHROMIUM, SSH]);
  await build();
}
