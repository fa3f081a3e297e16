import { namePaths } from "@lazy/core/text/name-paths";
import { AGENT_INDEX } from "../worktree/git";
import { leftoversOf } from "../worktree/leftovers";
import type { Worktree } from "../worktree/worktree";

const KINDS = [
  {
    // An untracked folder is one entry. Only .gitignore counts, since Lazy itself excludes what `setup` leaves.
    args: [
      "ls-files",
      "-z",
      "--others",
      "--exclude-per-directory=.gitignore",
      "--directory",
      "--no-empty-directory",
    ],
    words: (paths: string) => `left files that git does not ignore: ${paths}. Add them to .gitignore.`,
  },
  {
    args: ["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules"],
    // The index hides these from `git diff`.
    hidden: (worktree: Worktree) => leftoversOf(worktree).changed.map(([path]) => path),
    words: (paths: string) =>
      `changed files that are in git: ${paths}. Commit the change, or use a command that leaves them alone.`,
  },
];

/** Gives a function that says what a command has left in the worktree since the last look. */
export async function watchDirtyFiles(worktree: Worktree): Promise<(command: string) => Promise<string[]>> {
  const known = new Set<string>();
  async function look(command: string): Promise<string[]> {
    const warnings: string[] = [];
    for (const { args, words, hidden } of KINDS) {
      // A command may have broken the repository. This only feeds a warning, so a failure is ignored.
      const listed = await worktree.git.own(args, { env: { GIT_INDEX_FILE: AGENT_INDEX } }).catch(() => "");
      const paths = [...new Set([...listed.split("\0"), ...(hidden?.(worktree) ?? [])])].filter(
        (path) => path && !known.has(path),
      );
      for (const path of paths) known.add(path);
      if (paths.length) warnings.push(`${command} ${words(namePaths(paths))}`);
    }
    return warnings;
  }
  await look("The checkout");
  return look;
}
