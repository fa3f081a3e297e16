import { LIMITS } from "@lazy/core/limits";
import { WORKSPACE } from "../box";
import { asSha } from "./git";
import { storeGitFiles } from "./git-files";
import { leftoversOf } from "./leftovers";
import { listGitlinks, type Repository, repositoryAt, splitAtNul } from "./repository";
import { type Snapshot, takeSnapshot } from "./snapshot";
import type { Worktree } from "./worktree";

/** Work in a repository within the worktree. `gitFiles` is a tree of its git folder. */
export type SavedRepository = { path: string; gitFiles: string };

/** `files` is a tree among the submodule's own objects. */
export type SavedSubmodule = SavedRepository & { files: string };

/** What the top repository's commits cannot hold. All paths are from the top of the worktree. */
export type NestedWork = {
  repositories: SavedRepository[];
  submodules: SavedSubmodule[];
  /** The paths to name as loose, beyond those that differ in the top repository. */
  paths: string[];
  /** Files in submodules that are too large to save. */
  oversized: string[];
};

/** What the mirror lacks, and no remote of the agent's has either. */
const UNPUBLISHED = ["--not", "--alternate-refs", "--remotes"];

/** Lazy writes these anew on each worker, and a nested submodule is saved by itself. */
const NOT_SAVED = ["config", "objects/info", "modules"].map((name) => `:(exclude)${name}`);

export async function headOf(repo: Repository): Promise<string> {
  return asSha(await repo.refs(["rev-parse", "--verify", "HEAD"]));
}

/** A folder whose `.git` is a file keeps its history elsewhere, as a linked worktree does. */
async function saveRepository(worktree: Worktree, path: string): Promise<SavedRepository[]> {
  const gitDir = `${WORKSPACE}/${path}/.git`;
  const { ok } = await worktree.box.exec(["test", "-d", gitDir], { mayDecline: true });
  const history = ok && (await worktree.git.refs(["rev-list", "-1", "--all"], { env: { GIT_DIR: gitDir } }));
  return history
    ? [{ path, gitFiles: await storeGitFiles(worktree, gitDir, ["."], { isSteady: true }) }]
    : [];
}

/** The paths that commits which exist only here change. `pinned` counts too: the agent may have moved away from it. */
async function unpublishedPaths(repo: Repository, pinned: string | undefined): Promise<string[] | null> {
  const tips = [
    "--ignore-missing",
    "HEAD",
    "--branches",
    "refs/stash",
    ...(pinned ? [pinned] : []),
    ...UNPUBLISHED,
  ];
  if (!(await repo.refs(["rev-list", "-1", ...tips]))) return null;
  return splitAtNul(await repo.refs(["log", "--format=", "--name-only", "-z", "--no-renames", ...tips]));
}

/** Looks into the repositories and submodules of `snapshot`, which was taken of `repo` at the commit `at`. */
export async function findNestedWork(
  worktree: Worktree,
  repo: Repository,
  { at, snapshot }: { at: string; snapshot: Snapshot },
  depth = 1,
): Promise<NestedWork> {
  const work: NestedWork = { repositories: [], submodules: [], paths: [], oversized: [] };
  const pins = snapshot.submodules.length ? await listGitlinks(repo, at) : new Map<string, string>();
  const left = new Map(leftoversOf(worktree).submodules);
  for (const folder of snapshot.repositories) {
    const path = repo.prefix + folder;
    const saved = await saveRepository(worktree, path);
    work.repositories.push(...saved);
    if (saved.length && !snapshot.changes.some((change) => `${change.path}/`.startsWith(`${folder}/`)))
      work.paths.push(path);
  }
  for (const folder of depth > LIMITS.submoduleDepth ? [] : snapshot.submodules) {
    const path = repo.prefix + folder;
    const submodule = await repositoryAt(worktree, path);
    const head = await headOf(submodule);
    const inside = await takeSnapshot(worktree, submodule, head);
    const edited = left.get(path) === inside.tree ? [] : inside.changes.map((change) => change.path);
    const committed = await unpublishedPaths(submodule, pins.get(folder));
    const deeper = await findNestedWork(worktree, submodule, { at: head, snapshot: inside }, depth + 1);
    if (edited.length || committed) {
      const named = [...edited, ...inside.unreadable, ...(committed ?? [])].map((name) => `${path}/${name}`);
      const gitFiles = await storeGitFiles(worktree, submodule.gitDir, [".", ...NOT_SAVED]);
      work.submodules.push({ path, gitFiles, files: inside.tree });
      work.paths = work.paths.concat(named.length ? named : [path]);
    }
    work.oversized.push(...inside.oversized.map((name) => `${path}/${name}`), ...deeper.oversized);
    work.repositories.push(...deeper.repositories);
    work.submodules.push(...deeper.submodules);
    work.paths = work.paths.concat(deeper.paths);
  }
  return work;
}
