import { createHash } from "node:crypto";
import type { Hook } from "@lazy/core/runner/environment";
import { LOCK_FILES } from "@lazy/core/snapshots/install-files";
import { TOOLS } from "../tools/store";
import { cacheStamp } from "../worktree/folder";
import { examine } from "../worktree/inspect";
import { leftoversOf, stillThere } from "../worktree/leftovers";
import { recordLeftovers } from "../worktree/record-leftovers";
import { hideFromAgent } from "../worktree/setup-changes";
import type { Worktree } from "../worktree/worktree";
import { runHook } from "./run-hook";
import type { Shell } from "./shell";

/** A digest of the command, tools, package cache and all lock files that are not ignored. Needs a fresh snapshot. */
async function stampOf({ git, context, job }: Worktree, { env }: Shell, { command }: Hook): Promise<string> {
  const patterns = LOCK_FILES.map((name) => `:(glob)**/${name}`);
  const locks = await git.own(["ls-files", "--stage", "-z", "--", ...patterns]);
  // What was built with one version of a tool may not run under the next.
  const tools = env.PATH?.split(":").filter((folder) => folder.startsWith(`${TOOLS}/`));
  // What `setup` installed may link into the cache, as Yarn's and Go's modules do.
  const cache = await cacheStamp(context.dir, job);
  return createHash("sha256").update(`${command}\0${tools}\0${locks}${cache}`).digest("hex");
}

/** Runs `setup`, unless this worktree's last run of it succeeded and still holds. Says what went wrong, if anything. */
export async function setUp(worktree: Worktree, shell: Shell, hook: Hook): Promise<string | null> {
  const before = await examine(worktree);
  const { added } = leftoversOf(worktree);
  const isWhole = (await stillThere(worktree, added)).length === added.length;
  const holds = isWhole && worktree.state().setup === (await stampOf(worktree, shell, hook));
  await hideFromAgent(worktree, holds ? before.snapshot.bySetup : []);
  if (holds) return null;

  // If the runner dies now, nothing tells what `setup` left. So a worktree with no unsaved work is restored.
  const { continues, clean } = worktree.state();
  await worktree.remember({ setup: null, ...(clean && { continues: [] }) });
  const problem = await runHook(shell, "setup", hook);
  await recordLeftovers(worktree, before);
  // Taken afterwards, because an installer may write the lock file itself.
  await worktree.remember({ continues, setup: problem ? null : await stampOf(worktree, shell, hook) });
  return problem;
}
