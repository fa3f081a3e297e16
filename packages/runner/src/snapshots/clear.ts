import { foldersAbove } from "@lazy/core/snapshots/path-set";
import { allDone } from "../all-done";
import { AREA_PATHS, type Area, type Laid } from "../worktree/folder";
import { filterPaths, writeExcludes } from "../worktree/leftovers";
import { agentIndex } from "../worktree/repository";
import type { Worktree } from "../worktree/worktree";
import { byRepository, type TaskFiles } from "./task-files";

// All this runs with no overlay mounted, where a character device marks what an agent deleted from a layer.

const forEach = (script: string) => `xargs -0 sh -c '${script}' sh`;
/** Some tools, Go among them, leave read-only folders, and an agent may leave one above a root. */
const REMOVE = forEach(
  'rm -rf "$@" 2>/dev/null || { for p; do chmod u+rwx "$(dirname "$p")"; done; chmod -R u+rwX "$@"; rm -rf "$@"; }',
);
const REMOVE_MARKS = forEach('for p; do if [ -c "$p" ]; then rm -f "$p"; fi; done');
const REMOVE_MARKS_WITHIN = forEach('find "$@" -type c -delete; true');
const REMOVE_IF_EMPTY = forEach('rmdir "$@" 2>/dev/null; true');
const EMPTY = `find . -mindepth 1 -maxdepth 1 -print0 | ${REMOVE}`;

/** For roots into which the task has since put files of its own, with `git add --force` or by a sync. */
async function clearAround(
  worktree: Worktree,
  task: TaskFiles,
  roots: string[],
  wasOverlaid: boolean,
): Promise<void> {
  for (const [repo, paths] of byRepository(task, roots)) {
    const env = { ...agentIndex(repo).env, GIT_LITERAL_PATHSPECS: "1" };
    if (wasOverlaid) {
      // A file that was added unchanged lay only in the layer. Git declines to replace those that are there.
      const stdin = await repo.own(["ls-files", "-z", "--", ...paths], { env });
      await repo.own(["checkout-index", "-q", "-z", "--stdin"], { env, stdin }).catch(() => {});
    }
    // The roots are excluded, so all in them that is not the task's counts as ignored.
    await repo.own(["clean", "-qffdX", "--", ...paths], { env });
  }
  await filterPaths(worktree, REMOVE_MARKS_WITHIN, roots);
}

async function removeRoots(worktree: Worktree, area: Area, roots: string[]): Promise<void> {
  await filterPaths(worktree, REMOVE, roots, AREA_PATHS[area]);
  await filterPaths(worktree, REMOVE_MARKS, [...new Set(roots.flatMap(foldersAbove))], AREA_PATHS[area]);
}

/** Removes all that lies at these roots, and the whole package cache, but for the task's own files. */
export async function clearRoots(
  worktree: Worktree,
  task: TaskFiles,
  { roots, overlaid }: Laid,
): Promise<void> {
  const shared = roots.work.filter((path) => task.reaches(path));
  const own = roots.work.filter((path) => !task.reaches(path) && !task.covers(path));
  const above = [...new Set(own.flatMap(foldersAbove))].filter((path) => !task.reaches(path));
  async function clearWork(): Promise<void> {
    await clearAround(worktree, task, shared, overlaid.includes("work"));
    await removeRoots(worktree, "work", own);
    await filterPaths(worktree, REMOVE_IF_EMPTY, above.sort().reverse());
  }
  await allDone([
    clearWork(),
    removeRoots(worktree, "home", roots.home),
    // With no `install` any more, the cache that is mounted is the project's shared one.
    worktree.job.hasInstall && worktree.box.exec(["sh", "-c", `cd "$1" && ${EMPTY}`, "sh", AREA_PATHS.cache]),
  ]);
}

/** Records what lies in the worktree, so that git passes over it. `setup` must run again. */
export async function noteLaid(worktree: Worktree, task: TaskFiles, laid: Laid | undefined): Promise<void> {
  await worktree.remember({ laid, setup: null });
  for (const repo of task.repositories) await writeExcludes(worktree, repo);
}

/** Leaves nothing of the worktree's snapshot, nor of what was changed on top of it. */
export async function removeLaid(worktree: Worktree, task: TaskFiles): Promise<void> {
  const { laid } = worktree.state();
  if (!laid) return;
  await worktree.remount(null);
  await worktree.remember({ laid: { ...laid, id: null } });
  await clearRoots(worktree, task, laid);
  await noteLaid(worktree, task, undefined);
}
