import type { LooseWork } from "../tasks/loose-work";
import { OVERSIZED_RULE } from "../tasks/oversized";
import { oneLine } from "../text/harmless";
import { plural } from "../text/plural";
import { joinSections } from "./briefing";

const list = (paths: string[]): string => paths.map(oneLine).join(", ");

export function looseFilesPrompt(loose: LooseWork): string {
  const { operation, repositories = [], submodules = [], oversized = [] } = loose;
  const unlisted = loose.count - loose.paths.length;
  const lines = [...loose.paths, ...(unlisted > 0 ? [`and ${plural(unlisted, "other file")}`] : [])];
  return joinSections([
    loose.count > 0
      ? `Before this turn closes: these files are not committed, so the reviewer will not see them, and the task cannot be accepted while they remain.\n\n${lines.map((line) => `- ${line}`).join("\n")}`
      : "Before this turn closes: the task cannot be accepted as it is.",
    operation
      ? `A \`git ${operation}\` is unfinished; \`git status\` shows it. Resolve any conflict so that both sides' work is kept, and finish it. Abort it only if its work is not wanted.`
      : "",
    loose.conflicts && !operation
      ? "Those that `git status` shows as unmerged hold conflict markers. Resolve them so that both sides' work is kept."
      : "",
    repositories.length
      ? `These folders are git repositories of their own: ${list(repositories)}. A commit cannot carry their files. To keep one, delete its .git, run \`git rm -r --cached\` on it if you have added it, then add and commit it as a plain folder.`
      : "",
    submodules.length
      ? `These are submodules: ${list(submodules)}. Work inside one cannot land with this task, even if it is committed there. If the task needs it, raise that with lazy_raise and leave it: it is saved. Otherwise put the submodule back at the commit that the target pins, with no changes, branches or stash of yours.`
      : "",
    oversized.length
      ? `These are too large to save, so only this machine has them: ${list(oversized)}. ${OVERSIZED_RULE} Delete them, or have git ignore them, unless the task is to commit them.`
      : "",
    loose.hidden
      ? "Some of them lie in a folder that the project's setup made, so `git status` does not show them. Add one with `git add --force`, or delete it."
      : "",
    "Commit what belongs to the task and discard the rest. Do nothing else.",
  ]);
}
