import { createHash } from "node:crypto";
import type { Hook } from "@lazy/core/runner/environment";
import { inspect } from "../worktree/inspect";
import type { Worktree } from "../worktree/worktree";
import { runHook } from "./run-hook";
import type { Shell } from "./shell";

const LOCK_FILES = [
  // yarn, bun, deno, uv, Poetry, Pipenv, PDM, Cargo, Bundler, Composer, Mix, pub, pixi, Nix and others.
  ...["*.lock", "*.lockb", "*.lockfile", "pylock*.toml"],
  ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "conda-lock.yml"],
  ...["requirements*.txt", "requirements/*.txt", "go.mod", "go.sum", "Package.resolved"],
];

/** Of the command and of every lock file that is not ignored, committed or not. */
async function stampOf(worktree: Worktree, { command }: Hook): Promise<string> {
  // This leaves the files as they are now in Lazy's own index.
  await inspect(worktree);
  const patterns = LOCK_FILES.map((name) => `:(glob)**/${name}`);
  const locks = await worktree.git.own(["ls-files", "--stage", "-z", "--", ...patterns]);
  return createHash("sha256").update(`${command}\0${locks}`).digest("hex");
}

/** Runs `setup`, unless this worktree's last run of it succeeded and still holds. Says what went wrong, if anything. */
export async function setUp(worktree: Worktree, shell: Shell, hook: Hook): Promise<string | null> {
  const last = worktree.state().setup;
  if (last && last === (await stampOf(worktree, hook))) return null;
  await worktree.remember({ setup: null });
  const problem = await runHook(shell, "setup", hook);
  // Taken afterwards, because an installer may write the lock file itself.
  if (!problem) await worktree.remember({ setup: await stampOf(worktree, hook) });
  return problem;
}
