import { BUBBLEWRAP, GIT, type Program, postgres } from "../programs/catalogue";
import { ensurePrograms } from "../programs/ensure-programs";
import { build } from "./build";

/** For tests and tools that run tasks. Call it in their own process, because it extends the PATH. */
export async function readyToRun(...more: Program[]): Promise<void> {
  await ensurePrograms([GIT, postgres(), { ...BUBBLEWRAP, without: undefined }, ...more]);
  await build();
}
