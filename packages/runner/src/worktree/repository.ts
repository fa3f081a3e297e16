import { WORKSPACE } from "../box";
import { AGENT_GIT_DIR, asSha, type WorktreeGit } from "./git";
import type { Worktree } from "./worktree";

/** The worktree's own repository, or a submodule's. */
export type Repository = Pick<WorktreeGit, "own" | "refs"> & {
  /** From the top of the worktree: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
};

/** What a path holds, as `mode id`. */
export type Entry = string;
export const NO_ENTRY: Entry = `000000 ${"0".repeat(40)}`;
export const isGitlink = (entry: Entry): boolean => entry.startsWith("160000");

export type Change = { path: string; before: Entry; after: Entry };

export const splitAtNul = (text: string): string[] => text.split("\0").filter(Boolean);
export const joinWithNul = (items: string[]): string => items.map((item) => `${item}\0`).join("");

export function topRepository({ git }: Pick<Worktree, "git">): Repository {
  return { prefix: "", gitDir: AGENT_GIT_DIR, own: git.own, refs: git.refs };
}

/** The repository that is checked out at `path`. Its Git LFS files stay pointers. */
export async function repositoryAt({ git }: Worktree, path: string): Promise<Repository> {
  const folder = `${WORKSPACE}/${path}`;
  const shared = { GIT_WORK_TREE: folder, GIT_LFS_SKIP_SMUDGE: "1" };
  const gitDir = await git.refs(["rev-parse", "--absolute-git-dir"], {
    env: { ...shared, GIT_DIR: `${folder}/.git` },
  });
  const within =
    (run: WorktreeGit["own"], env: Record<string, string>): WorktreeGit["own"] =>
    (args, options) =>
      run(["-C", folder, "-c", `core.excludesFile=${gitDir}/info/exclude`, ...args], {
        ...options,
        env: { ...shared, ...env, ...options?.env },
      });
  return {
    prefix: `${path}/`,
    gitDir,
    own: within(git.own, {
      GIT_OBJECT_DIRECTORY: `${gitDir}/objects`,
      GIT_INDEX_FILE: `${gitDir}/lazy-index`,
    }),
    refs: within(git.refs, { GIT_DIR: gitDir }),
  };
}

/** For `own` commands that work on the agent's index and not on Lazy's. */
export const agentIndex = ({ gitDir }: Repository) => ({ env: { GIT_INDEX_FILE: `${gitDir}/index` } });

/** For those that need an index only for a moment. */
export const scratchIndex = ({ gitDir }: Repository) => ({
  env: { GIT_INDEX_FILE: `${gitDir}/lazy-scratch` },
});

export async function listChanges(repo: Repository, from: string, to: string): Promise<Change[]> {
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
  const fields = splitAtNul(await repo.own(args));
  return fields.flatMap((field, at) => {
    if (at % 2) return [];
    const [oldMode, newMode, oldId, newId] = field.slice(1).split(" ");
    return [{ path: fields[at + 1] ?? "", before: `${oldMode} ${oldId}`, after: `${newMode} ${newId}` }];
  });
}

export async function setEntries(
  repo: Repository,
  entries: [path: string, entry: Entry][],
  index: { env?: Record<string, string> } = {},
): Promise<void> {
  const stdin = joinWithNul(entries.map(([path, entry]) => `${entry}\t${path}`));
  await repo.own(["update-index", "-z", "--replace", "--index-info"], { ...index, stdin });
}

/** `tree` with these entries in place of its own. */
export async function editTree(repo: Repository, tree: string, entries: [string, Entry][]): Promise<string> {
  if (entries.length === 0) return tree;
  await repo.own(["read-tree", tree], scratchIndex(repo));
  await setEntries(repo, entries, scratchIndex(repo));
  return asSha(await repo.own(["write-tree"], scratchIndex(repo)));
}

/** The commit of each gitlink, by its path. */
export async function listGitlinks(repo: Repository, tree: string): Promise<Map<string, string>> {
  // `-d` leaves the files out.
  const entries = splitAtNul(await repo.own(["ls-tree", "-r", "-d", "-z", "--full-tree", tree]));
  return new Map(entries.filter(isGitlink).map((entry) => [entry.slice(55), asSha(entry.slice(14, 54))]));
}
