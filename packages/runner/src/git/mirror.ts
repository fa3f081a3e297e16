import { existsSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { RunnerContext } from "../context";
import { hostGit } from "./host-git";
import type { Remote } from "./remote";

/** A project's branches. Worktrees borrow its objects, so none is ever removed. */
export function mirrorPath(dir: string, projectId: string): string {
  return join(dir, "mirrors", `${projectId}.git`);
}

/** A killed fetch can leave a commit without its files, so only one that a branch leads to counts. */
export async function hasCommit(mirror: string, commit: string): Promise<boolean> {
  return Boolean(await hostGit(mirror, ["for-each-ref", "--count=1", "--contains", commit]).catch(() => ""));
}

async function removeStaleLocks(mirror: string): Promise<void> {
  const refs = (await readdir(join(mirror, "refs"), { recursive: true })).map((name) => join("refs", name));
  for (const lock of ["packed-refs.lock", ...refs.filter((name) => name.endsWith(".lock"))])
    await rm(join(mirror, lock), { force: true });
}

/** Sees to it that the mirror has these commits, if the server's branches lead to them. */
export function updateMirror(
  context: RunnerContext,
  mirror: string,
  remote: Remote,
  commits: string[],
): Promise<void> {
  return context.lanes(mirror, async () => {
    if (!existsSync(mirror)) {
      await rm(`${mirror}.new`, { recursive: true, force: true });
      // Sandboxes may run as another user, whatever the umask. The folder above keeps others out.
      await hostGit(`${mirror}.new`, ["init", "-q", "--bare", "--template=", "--shared=0644"]);
      await rename(`${mirror}.new`, mirror);
    }
    if ((await Promise.all(commits.map((commit) => hasCommit(mirror, commit)))).every(Boolean)) return;
    await removeStaleLocks(mirror);
    await remote.fetch(mirror, ["+refs/heads/*:refs/heads/*"]);
  });
}
