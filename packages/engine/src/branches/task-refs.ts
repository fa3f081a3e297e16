import { branchRef, resolveCommit, swapRef } from "@lazy/git/refs";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";

/** The task's hidden refs, which its runner may read. */
export function taskRefPrefix(taskId: string): string {
  return `refs/lazy/tasks/${taskId}/`;
}

/**
 * Each ref is named after its commit, so that writing one never disturbs another.
 * A `passing` ref only carries a commit to a runner.
 */
export function taskRef(
  taskId: string,
  kind: "loose" | "rescued" | "replaced" | "base" | "passing" | "submitted",
  commit: string,
): string {
  return `${taskRefPrefix(taskId)}${kind}/${commit}`;
}

/**
 * Makes the git branch follow its row. The head moves in the row, in one transaction with the check of the
 * lease, so that a stale runner can never move it.
 */
export async function publishBranch(engine: Engine, task: { id: string; projectId: string }): Promise<void> {
  const repo = repoOf(engine, task.projectId);
  const read = () =>
    engine.db.branch.findUnique({ where: { taskId: task.id }, select: { name: true, head: true } });
  const branch = await read();
  if (!branch) return;
  const ref = branchRef(branch.name);
  for (let head: string | undefined = branch.head; ; ) {
    const published = await resolveCommit(repo, ref);
    if (head === published) return;
    // The row is read after the ref: the swap then fails if someone with a newer head got in between.
    head = (await read())?.head;
    if (!head || head === published || (await swapRef(repo, ref, published, head))) return;
  }
}
