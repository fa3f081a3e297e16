import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Files, git } from "./repositories";

/** Stages a gitlink, as in a clone whose submodules are not checked out. */
export async function pin(folder: string, path: string, commit: string): Promise<void> {
  await mkdir(join(folder, path), { recursive: true });
  await git(folder, "update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
}

/** A `.gitmodules` with this address for each path. */
export function gitmodules(addresses: Record<string, string>): Files {
  const entries = Object.entries(addresses).map(
    ([path, url]) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`,
  );
  return { ".gitmodules": entries.join("") };
}
