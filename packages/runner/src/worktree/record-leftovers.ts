import type { Leftovers } from "./folder";
import type { Inspection } from "./inspect";
import { excludeLeftovers, leftoversOf, stillThere } from "./leftovers";
import { findNestedWork } from "./nested-work";
import { listChanges, scratchIndex, splitAtNul, topRepository } from "./repository";
import { hideFromAgent } from "./setup-changes";
import { takeSnapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/** The topmost files and folders that are in no way part of `tree`. */
async function listNew(worktree: Worktree, tree: string): Promise<string[]> {
  const top = topRepository(worktree);
  await top.own(["read-tree", tree], scratchIndex(top));
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  return splitAtNul(await top.own(args, scratchIndex(top))).map((path) => path.replace(/\/$/, ""));
}

/** Notes what has changed since `before` as the work of `setup`. What was loose then stays so. */
export async function recordLeftovers(worktree: Worktree, before: Inspection): Promise<void> {
  const top = topRepository(worktree);
  const earlier = leftoversOf(worktree);
  const { at, snapshot: was } = before;
  // These files existed before `setup`, though no tree holds them.
  const unsaved = [...was.unreadable, ...was.oversized];
  const fresh = (await listNew(worktree, was.onDisk)).filter(
    (path) => !unsaved.some((other) => `${other}/`.startsWith(`${path}/`)),
  );
  const added = [...new Set([...(await stillThere(worktree, earlier.added)), ...fresh])];
  await worktree.remember({ leftovers: { ...earlier, added, touched: was.touched } });
  await excludeLeftovers(worktree);

  const snapshot = await takeSnapshot(worktree, top, at);
  const wasLoose = new Set([...was.changes, ...before.extras.submodules].map(({ path }) => path));
  const changes = (await listChanges(top, was.tree, snapshot.onDisk)).filter(
    ({ path }) => !wasLoose.has(path),
  );
  const { submodules } = await findNestedWork(worktree, top, { at, snapshot });
  const trees = new Map(earlier.submodules);
  for (const { path, files } of submodules) if (!wasLoose.has(path)) trees.set(path, files);
  const leftovers: Leftovers = {
    added,
    touched: was.touched,
    changed: changes.map(({ path, after }) => [path, after]),
    submodules: [...trees],
  };
  await worktree.remember({ leftovers });
  await hideFromAgent(worktree, changes);
}
