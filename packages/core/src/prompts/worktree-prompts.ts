import { OVERSIZED_RULE } from "../tasks/oversized";
import { oneLine } from "../text/harmless";
import { namePaths } from "../text/name-paths";

// What a runner tells the agent of its worktree.

export function notResumed(ref: string, why: string): string {
  return `Your worktree could not be restored as you left it (${oneLine(why)}). It is back at your branch's last commit, with no merge or rebase under way. All that you had not committed is in ${ref}: look at it with \`git diff HEAD ${ref}\`, and begin again what is still needed.`;
}

export const CARRIED_WITH_CONFLICTS =
  "Your branch has moved since your last turn, and your uncommitted changes conflict with it. The files that `git status` shows as unmerged hold conflict markers: resolve them before you commit.";

export function unconvertedFiles(paths: string[]): string {
  return `These files are older than a rule in .gitattributes that would convert them: ${namePaths(paths)}. Lines in .git/info/attributes keep git from doing so. Remove a file's line only if you mean to convert it.`;
}

export function changedBySetup(paths: string[]): string {
  return `The project's setup has changed ${namePaths(paths)}. That is not your work, so git is told to pass over it. To commit a change of your own to such a file, first run \`git update-index --no-assume-unchanged\` on it.`;
}

export function madeByInstall(paths: string[], isOverlay: boolean): string {
  const renaming = isOverlay ? ' If renaming a folder fails with "Invalid cross-device link", use `mv`.' : "";
  return `The project's install made ${namePaths(paths)}. Git passes over what it made, and your changes there are not saved: all is made anew before your next turn if a manifest or lock file changes.${renaming}`;
}

export function oversizedNotice(paths: string[]): string {
  return `Too large to save, and so only in this runner's worktree: ${namePaths(paths)}. ${OVERSIZED_RULE} All else is saved.`;
}

export function oversizedElsewhere(paths: string[]): string {
  return `Your last turn ran on another machine. These uncommitted files were too large to save, so they are missing here, or are as last committed: ${namePaths(paths)}. Make them again if you need them.`;
}

export const FILLED_DISK =
  "Your last turn was stopped because your sandbox wrote more to the disk than it may (LAZY_SANDBOX_DISK_MB). You have a little room now. First find what is large, with `du -sh . ~`, and delete what you do not need. /tmp has been emptied.";

export function stillUnderWay(operation: string): string {
  return `A \`git ${operation}\` that you began is still unfinished; \`git status\` shows it.`;
}
