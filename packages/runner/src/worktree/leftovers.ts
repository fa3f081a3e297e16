import { createPathSet } from "@lazy/core/snapshots/path-set";
import type { Leftovers } from "./folder";
import { NO_INDEX } from "./git";
import { patternFor, writeInfoLines } from "./git-files";
import {
  agentIndex,
  joinWithNul,
  listChanges,
  type Repository,
  splitAtNul,
  topRepository,
} from "./repository";
import type { Worktree } from "./worktree";

// New files and folders that `setup` left are excluded, so that neither Lazy nor `git add -A` takes them.
// What has changed in them since is the agent's work.

export const NO_LEFTOVERS: Leftovers = { added: [], touched: [], changed: [], submodules: [] };

const MARK = ".git/lazy-setup";

const FIND_NEWER = `xargs -0 sh -c 'find "$@" -name .git -prune -o ! -type d -cnewer ${MARK} -print0 2>/dev/null; exit 0' sh`;
const LIST_EXISTING = `xargs -0 sh -c 'for p; do if [ -e "$p" ] || [ -h "$p" ]; then printf "%s\\0" "$p"; fi; done' sh`;

export const leftoversOf = (worktree: Worktree): Leftovers => worktree.state().leftovers ?? NO_LEFTOVERS;

/** Runs `script` in `folder` with the paths as its input, and gives those that it prints. */
export async function filterPaths(
  { box }: Worktree,
  script: string,
  paths: string[],
  folder = ".",
): Promise<string[]> {
  if (paths.length === 0) return [];
  const stdin = joinWithNul(paths.map((path) => `./${path}`));
  const { output } = await box.exec(["sh", "-c", `cd "$1" || exit\n${script}`, "sh", folder], { stdin });
  return splitAtNul(output).map((path) => path.slice(2));
}

export const stillThere = (worktree: Worktree, paths: string[], folder?: string): Promise<string[]> =>
  filterPaths(worktree, LIST_EXISTING, paths, folder);

/** The files among what `setup` added that have changed since, unless the repository ignores them. */
export async function findTouched(worktree: Worktree): Promise<string[]> {
  const { added, touched } = leftoversOf(worktree);
  const laid = createPathSet(worktree.state().laid?.roots.work ?? []);
  const newer = (await filterPaths(worktree, FIND_NEWER, added)).filter((path) => !laid.covers(path));
  const ignored = newer.length
    ? await worktree.git.own(["-c", "core.excludesFile=/dev/null", "check-ignore", "-z", "--stdin"], {
        env: { GIT_INDEX_FILE: NO_INDEX },
        stdin: joinWithNul(newer.map((path) => `./${path}`)),
        mayDecline: true,
      })
    : "";
  const skipped = new Set(splitAtNul(ignored).map((path) => path.slice(2)));
  return [
    ...new Set([...(await stillThere(worktree, touched)), ...newer.filter((path) => !skipped.has(path))]),
  ];
}

/** Saved loose files stay the task's, also where this worktree's snapshot makes git pass over them. */
export async function keepWithinSnapshot(worktree: Worktree, head: string, loose: string): Promise<void> {
  const roots = worktree.state().laid?.roots.work;
  if (!roots) return;
  const top = topRepository(worktree);
  const changed = (await listChanges(top, head, loose)).map(({ path }) => path);
  const stdin = joinWithNul(await stillThere(worktree, changed.filter(createPathSet(roots).covers)));
  const env = { ...agentIndex(top).env, GIT_LITERAL_PATHSPECS: "1" };
  const add = ["add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (stdin) await top.own(add, { env, stdin });
}

/** Makes git pass over what `setup` and a snapshot have added to this repository. */
export function writeExcludes(worktree: Worktree, repo: Repository = topRepository(worktree)): Promise<void> {
  const paths = [
    ...(repo.prefix ? [] : leftoversOf(worktree).added),
    ...(worktree.state().laid?.roots.work ?? []),
  ];
  const own = paths
    .filter((path) => path.startsWith(repo.prefix))
    .map((path) => path.slice(repo.prefix.length));
  return writeInfoLines(worktree.box, repo, "exclude", own.map(patternFor));
}

/** From now on, a change to what `setup` added counts. */
export async function excludeLeftovers(worktree: Worktree): Promise<void> {
  await writeExcludes(worktree);
  await worktree.box.exec(["touch", MARK]);
}
