import type { Box } from "../box";
import { asSha } from "./git";
import { type Repository, scratchIndex, topRepository } from "./repository";
import type { Worktree } from "./worktree";

// Files in a git folder, which git itself never carries.

const BEGIN = "# Written by Lazy, up to the next such line.";
const END = "# End of the lines by Lazy.";

const REPLACE_BLOCK = `set -e; mkdir -p "\${1%/*}"; touch "$1"
{ cat; sed '/^${BEGIN}$/,/^${END}$/d' "$1"; } > "$1.lock"; mv "$1.lock" "$1"`;

/** A pattern of `.gitignore` or `.gitattributes` for this path alone. The latter can hold no white space. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]")}`;
}

/** Puts Lazy's lines in a file of `.git/info`, ahead of those that anyone else has put there. */
export async function writeInfoLines(
  box: Box,
  repo: Repository,
  name: string,
  lines: string[],
): Promise<void> {
  const stdin = lines.length ? `${[BEGIN, ...lines, END].join("\n")}\n` : "";
  await box.exec(["sh", "-c", REPLACE_BLOCK, "sh", `${repo.gitDir}/info/${name}`], { stdin });
}

function ownGitIn(worktree: Worktree, folder: string, index?: string): (args: string[]) => Promise<string> {
  const top = topRepository(worktree);
  const env = { GIT_INDEX_FILE: index ?? scratchIndex(top).env.GIT_INDEX_FILE, GIT_WORK_TREE: folder };
  return (args) => top.own(["-C", folder, ...args], { env });
}

/** These files of a git folder as a tree among the worktree's objects. `isSteady` says that `pathspecs` never change. */
export async function storeGitFiles(
  worktree: Worktree,
  gitDir: string,
  pathspecs: string[],
  { isSteady = false } = {},
): Promise<string> {
  async function store(git: (args: string[]) => Promise<string>): Promise<string> {
    await git(["add", "--force", "--", ...pathspecs, ":(exclude)*.lock", ":(exclude)lazy-*"]);
    return asSha(await git(["write-tree"]));
  }
  // An index that is kept spares reading a clone's packs at every save. The agent's gc may have spoilt it.
  const quick =
    isSteady && (await store(ownGitIn(worktree, gitDir, `${gitDir}/lazy-saved`)).catch(() => null));
  if (quick) return quick;
  const git = ownGitIn(worktree, gitDir);
  await git(["read-tree", "--empty"]);
  return store(git);
}

export async function restoreGitFiles(worktree: Worktree, gitDir: string, tree: string): Promise<void> {
  // A repository needs these folders even while they are empty.
  await worktree.box.exec(["mkdir", "-p", `${gitDir}/objects`, `${gitDir}/refs`]);
  const git = ownGitIn(worktree, gitDir);
  await git(["read-tree", tree]);
  await git(["checkout-index", "--all", "--force"]);
}
