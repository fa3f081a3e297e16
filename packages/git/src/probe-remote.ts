import { copyFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDenied } from "./remote-failure";
import { createRepository } from "./repository";
import { git } from "./run-git";
import { gitWithRemote, inScratchFolder, type Remote } from "./transport";

/**
 * Gives `use` a throw-away repository that borrows the objects and host keys of `repo`.
 * A fetch into it transfers only what is new, and leaves nothing in `repo`.
 */
export function withScratchRepository<T>(repo: string, use: (scratch: string) => Promise<T>): Promise<T> {
  return inScratchFolder(async (scratch) => {
    await createRepository(scratch);
    await writeFile(join(scratch, "objects/info/alternates"), `${resolve(repo, "objects")}\n`);
    await copyFile(join(repo, "known_hosts"), join(scratch, "known_hosts")).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    });
    return use(scratch);
  });
}

/** Whether some branch or tag of the repository has this commit. */
export async function isReachable(repo: string, commit: string): Promise<boolean> {
  return (await git(repo, ["rev-list", "--max-count=1", commit, "--not", "--branches", "--tags"])) === "";
}

/** Opens a push that sends nothing. It shows whether the credential may write, but not to which branches. */
export async function isPushDenied(repo: string, remote: Remote, timeoutMs: number): Promise<boolean> {
  const args = ["push", "--dry-run", "--", remote.origin.address, "refs/lazy/none/*:refs/lazy/none/*"];
  const { code, stderr } = await gitWithRemote(repo, remote, args, timeoutMs);
  return code !== 0 && isDenied(stderr);
}
