import { LIMITS } from "@lazy/core/limits";
import { createPathSet, type PathSet } from "@lazy/core/snapshots/path-set";
import { examine } from "../worktree/inspect";
import { findTouched, writeExcludes } from "../worktree/leftovers";
import {
  agentIndex,
  isGitlink,
  type Repository,
  repositoryAt,
  splitAtNul,
  topRepository,
} from "../worktree/repository";
import { classifyFolders } from "../worktree/snapshot";
import type { Worktree } from "../worktree/worktree";

/** A task's own files, committed or loose, with those of its submodules. A snapshot never replaces one. */
export type TaskFiles = PathSet & { paths: string[]; repositories: Repository[] };

type Listing = Pick<TaskFiles, "paths" | "repositories">;

async function listRepository(worktree: Worktree, repo: Repository, depth: number): Promise<Listing> {
  // The agent may have rewritten the file.
  if (worktree.state().laid) await writeExcludes(worktree, repo);
  const list = (...args: string[]) =>
    repo
      .own(["ls-files", "-z", ...args], agentIndex(repo))
      // If the agent has broken its index, this rebuilds Lazy's own.
      .catch(() => examine(worktree).then(() => repo.own(["ls-files", "-z", ...args])))
      .then(splitAtNul);
  // A nested repository is listed as its folder, with a slash.
  const paths = new Set(
    (await list("--cached", "--others", "--exclude-standard")).map((p) => p.replace(/\/$/, "")),
  );
  const hasSubmodules = paths.has(".gitmodules") && depth < LIMITS.submoduleDepth;
  const links = (hasSubmodules ? await list("--stage") : [])
    .filter(isGitlink)
    .map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const kinds = await classifyFolders(worktree, repo, links);
  const inner: Listing[] = [];
  for (const path of links.filter((_, at) => kinds[at] === "r")) {
    paths.delete(path);
    inner.push(await listRepository(worktree, await repositoryAt(worktree, repo.prefix + path), depth + 1));
  }
  return {
    paths: [[...paths].map((path) => repo.prefix + path), ...inner.map((one) => one.paths)].flat(),
    repositories: [repo, ...inner.flatMap((one) => one.repositories)],
  };
}

export async function listTaskFiles(worktree: Worktree): Promise<TaskFiles> {
  const listed = await listRepository(worktree, topRepository(worktree), 0);
  const paths = [...listed.paths, ...(await findTouched(worktree))];
  return { ...listed, ...createPathSet(paths), paths };
}

/** Each repository that has any of `paths`, with those paths from its own top. */
export function byRepository({ repositories }: TaskFiles, paths: string[]): [Repository, string[]][] {
  const ownerOf = (path: string) => repositories.findLast(({ prefix }) => path.startsWith(prefix));
  return repositories.flatMap((repo) => {
    const own = paths.filter((path) => ownerOf(path) === repo).map((path) => path.slice(repo.prefix.length));
    return own.length ? [[repo, own] as [Repository, string[]]] : [];
  });
}
