import { createHash } from "node:crypto";
import { createReadStream, type Dirent } from "node:fs";
import { chmod, readdir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { createPathSet } from "@lazy/core/snapshots/path-set";
import type { InstallFile } from "@lazy/core/snapshots/recipe";
import { removeSandboxFolder } from "@lazy/sandbox/folders";
import { HARNESS_ADAPTERS } from "../harnesses/adapters";
import { AREAS, type Area } from "../worktree/folder";

/** Many programs keep something in these, so a snapshot takes only its own entries of each. */
const SHARED_IN_HOME = new Set([
  "bin",
  ".cache",
  ".config",
  ".local",
  ".local/bin",
  ".local/lib",
  ".local/share",
  ".local/state",
]);

/** Replacing a snapshot must not cost an agent its conversation. */
const isAgents = (path: string) =>
  Object.values(HARNESS_ADAPTERS).some(({ conversationFolder }) =>
    conversationFolder?.startsWith(`${path}/`),
  );

export type Added = { added: { area: Area; path: string }[]; changedInputs: string[] };

async function digestOf(place: string, entry: Dirent): Promise<string | null> {
  const hash = createHash("sha256");
  if (entry.isSymbolicLink()) hash.update(await readlink(place));
  else if (entry.isFile()) for await (const chunk of createReadStream(place)) hash.update(chunk);
  else return null;
  return hash.digest("hex");
}

/**
 * Finds the topmost files and folders that an install added, and removes what no worktree may get from it. Only
 * real folders are entered, because the install may have put a link in the place of any.
 */
export async function findAdded(folder: string, inputs: InstallFile[]): Promise<Added> {
  const given = createPathSet(inputs.map(({ path }) => path));
  const unconfirmed = new Map(inputs.map(({ path, digest }) => [path, digest]));
  const added: Added["added"] = [];

  async function visit(area: Area, prefix: string): Promise<void> {
    await chmod(join(folder, area, prefix), 0o755);
    for (const entry of await readdir(join(folder, area, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const place = join(folder, area, path);
      const isInput = area === "work" && given.has(path);
      const isShared = area === "work" ? given.isFolder(path) : area === "home" && SHARED_IN_HOME.has(path);
      const isReserved = area === "work" ? entry.name === ".git" : area === "home" && isAgents(path);
      if (isInput && (await digestOf(place, entry).catch(() => null)) === unconfirmed.get(path))
        unconfirmed.delete(path);
      if (isShared && entry.isDirectory()) await visit(area, `${path}/`);
      else if (isInput || isShared || isReserved) await removeSandboxFolder(place);
      else added.push({ area, path });
    }
  }
  for (const area of AREAS) await visit(area, "");
  return { added, changedInputs: [...unconfirmed.keys()] };
}
