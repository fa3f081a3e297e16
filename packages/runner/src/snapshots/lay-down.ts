import { existsSync } from "node:fs";
import { join } from "node:path";
import { cannotBeIgnored } from "@lazy/core/snapshots/install-messages";
import { createPathSet, foldersAbove } from "@lazy/core/snapshots/path-set";
import { runProgram } from "@lazy/git/shell-pool";
import type { Mount } from "@lazy/sandbox/sandbox";
import { allDone } from "../all-done";
import { AREA_PATHS, AREAS, type Area, type Laid } from "../worktree/folder";
import { stillThere } from "../worktree/leftovers";
import { agentIndex, joinWithNul, splitAtNul } from "../worktree/repository";
import type { MountChange, Worktree } from "../worktree/worktree";
import { clearRoots, noteLaid, removeLaid } from "./clear";
import { planLaying, sharedFolders } from "./plan";
import type { Stored } from "./records";
import { relocate } from "./relocate";
import { type Part, treeOf } from "./store";
import { byRepository, type TaskFiles } from "./task-files";

/** Where a sandbox sees its snapshot, read-only. Every write is done in there, because the worktree is not trusted. */
const SNAPSHOT = "/lazy/snapshot";

/** Copies the paths on its input from the folder `$1` to `$2`. The shell has no `pipefail`. */
const COPY = '{ tar -cf - -C "$1" --null -T - || kill $$; } | tar -xpf - -C "$2"';

/** The mounts are left as they are once the snapshot has been deleted, so that the agent's work can still be saved. */
function showing(folder: string, { overlaid, roots }: Laid): MountChange {
  const layerOf = (area: Area) => join(folder, treeOf({ area, isLayer: true }));
  const merged = [...new Set(roots.work.flatMap(foldersAbove))].map((path) => join(layerOf("work"), path));
  const needed = [folder, ...overlaid.map(layerOf), ...merged.filter(existsSync)];
  const withLayer = (mount: Mount): Mount => {
    const area = overlaid.find((one) => AREA_PATHS[one] === mount.target);
    return area ? { ...mount, lower: layerOf(area) } : mount;
  };
  return (mounts) =>
    needed.every(existsSync) ? [...mounts.map(withLayer), { source: folder, target: SNAPSHOT }] : mounts;
}

async function findMissing(worktree: Worktree, area: Area, paths: string[]): Promise<string[]> {
  const there = new Set(await stillThere(worktree, paths, AREA_PATHS[area]));
  return paths.filter((path) => !there.has(path));
}

/** The small parts go in through a pipe, so that a snapshot with no layer needs no new sandbox to mount it. */
async function sendParts({ box }: Worktree, tree: string, area: Area, input: string): Promise<void> {
  const argv = ["tar", "-cf", "-", "-C", tree, "--null", "-T", "-"];
  // The tar of macOS otherwise adds a `._` file for each one's attributes.
  const env = { PATH: process.env.PATH, COPYFILE_DISABLE: "1" };
  const { code, stdout, stderr } = await runProgram(argv, { env, input });
  if (code !== 0) throw new Error(`The snapshot could not be read: ${stderr}`);
  await box.exec(["tar", "-xpf", "-", "-C", AREA_PATHS[area]], { stdin: stdout });
}

/** A layer's root is missing too if it lies in a folder that the agent once removed and made again. */
async function copyMissing(worktree: Worktree, { folder }: Stored, area: Area, roots: Part[]): Promise<void> {
  const paths = roots.map(({ path }) => path);
  const missing = new Set(await findMissing(worktree, area, paths));
  for (const isLayer of [false, true]) {
    const wanted = roots.filter((root) => root.isLayer === isLayer && missing.has(root.path));
    if (wanted.length === 0) continue;
    const [tree, stdin] = [treeOf({ area, isLayer }), joinWithNul(wanted.map(({ path }) => `./${path}`))];
    if (isLayer)
      await worktree.box.exec(["sh", "-c", COPY, "sh", `${SNAPSHOT}/${tree}`, AREA_PATHS[area]], { stdin });
    else await sendParts(worktree, join(folder, tree), area, stdin);
  }
}

/** `.gitignore` outranks Lazy's own excludes. */
async function requireIgnored(task: TaskFiles, roots: string[]): Promise<void> {
  const laid = createPathSet(roots);
  const args = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  for (const [repo] of byRepository(task, roots)) {
    const listed = splitAtNul(await repo.own(args, agentIndex(repo)).catch(() => ""));
    const shown = listed.map((path) => repo.prefix + path).filter(laid.covers);
    if (shown.length) throw new Error(cannotBeIgnored(shown));
  }
}

/**
 * Whether the worktree has the snapshot of this key already, with nothing of it deleted and none of the task's
 * files in its place. If it is by overlay, it must be `stored` itself, which is then mounted.
 */
export async function resumeLaid(
  worktree: Worktree,
  task: TaskFiles,
  key: string,
  stored?: Stored,
): Promise<boolean> {
  const { laid } = worktree.state();
  if (!laid?.id || laid.key !== key) return false;
  if (laid.roots.work.some(task.reaches) || !laid.shadowed.every(task.reaches)) return false;
  if (laid.overlaid.length) {
    if (stored?.id !== laid.id || !(await worktree.context.hasOverlays())) return false;
    await worktree.remount(showing(stored.folder, laid));
  }
  const missing = await allDone(AREAS.map((area) => findMissing(worktree, area, laid.roots[area])));
  return missing.flat().length === 0;
}

/** Puts the snapshot in the worktree, in place of any other. If this throws, `removeLaid` cleans up. */
export async function layDown(worktree: Worktree, task: TaskFiles, stored: Stored): Promise<Laid> {
  const plan = await planLaying(stored, task, await sharedFolders(worktree));
  const rootsIn = (area: Area) => plan.roots.filter((root) => root.area === area);
  const pathsIn = (area: Area) => rootsIn(area).map(({ path }) => path);
  // A layer's file would show wherever the task deleted its own of that name.
  const hasLayer = (area: Area) => (part: Part) => part.area === area && part.isLayer;
  const layered = AREAS.filter(
    (area) => plan.roots.some(hasLayer(area)) && !plan.shadowed.some(hasLayer(area)),
  );
  const laid: Laid = {
    key: stored.recipe.key,
    id: stored.id,
    overlaid: layered.length && (await worktree.context.hasOverlays()) ? layered : [],
    roots: { work: pathsIn("work"), home: pathsIn("home"), cache: pathsIn("cache") },
    shadowed: plan.shadowed.map(({ path }) => path),
  };
  await removeLaid(worktree, task);
  // Git is told first, so that none of it is ever loose, even if the runner dies now.
  await noteLaid(worktree, task, { ...laid, id: null });
  await clearRoots(worktree, task, laid);
  if (plan.roots.some(({ isLayer }) => isLayer)) await worktree.remount(showing(stored.folder, laid));
  await allDone(AREAS.map((area) => copyMissing(worktree, stored, area, rootsIn(area))));
  if (worktree.context.driver.hostPaths) await relocate(worktree, stored.id, laid.roots);
  await requireIgnored(task, laid.roots.work);
  await worktree.remember({ laid });
  return laid;
}
