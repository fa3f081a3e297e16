import { mkdir } from "node:fs/promises";
import { git } from "./run-git";

export async function createRepository(repo: string): Promise<void> {
  await mkdir(repo, { recursive: true, mode: 0o700 });
  await git(repo, ["init", "--bare", "--quiet", "--template=", "--initial-branch=main"]);
}

/** Repacks when git finds it worthwhile. Its two weeks of grace protect objects that no ref names yet. */
export async function compactRepository(repo: string): Promise<void> {
  await git(repo, ["gc", "--auto", "--quiet"], {
    config: [
      ["gc.auto", "6700"],
      ["gc.autoDetach", "false"],
    ],
    timeoutMs: 30 * 60_000,
  });
}
