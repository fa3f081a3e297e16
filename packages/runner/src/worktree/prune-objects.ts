import type { Worktree } from "./worktree";

/** Pruning reads all of the history, so it waits until loose objects take this part of the sandbox's limit. */
const LEAST_PART = 0.01;

/**
 * Each save stores the uncommitted files in `.git`, where they would count against the sandbox's limit long
 * after the agent has deleted them. Those of `loose`, the last save, stay. Only while nothing else runs there.
 */
export async function pruneObjects({ git, context }: Worktree, loose: string | undefined): Promise<void> {
  const kilobytes = Number(/(\d+) kilobytes/.exec(await git.refs(["count-objects"]))?.[1]);
  if (1024 * kilobytes > LEAST_PART * context.bounds.sandboxBytes)
    await git.refs(["prune", "--expire=now", ...(loose ? [loose] : [])]);
}
