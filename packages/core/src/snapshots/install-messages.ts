import { LIMITS } from "../limits";
import { clip } from "../text/harmless";
import { namePaths } from "../text/name-paths";

const SEES_ONLY = "automation.install sees only lock files, manifests and package managers' settings";
const OR_SETUP = "automation.install_inputs, or move that step to automation.setup.";

/** The next step after an install that failed. `isUnseen` is true of the task's files that it did not see. */
export function adviceOnFailure(output: string, isUnseen: (path: string) => boolean): string {
  const words = output.split(/[\s'"`‘’:,()]+/);
  const paths = words.map((word) => word.replace(/^(.*\/work(space)?|\.)\//, "").replace(/\.$/, ""));
  const named = [...new Set(paths)].filter(isUnseen);
  return named.length
    ? `${SEES_ONLY}, so not ${clip(namePaths(named), 199)}. Add what it needs to ${OR_SETUP}`
    : `${SEES_ONLY}. If it needs another file, add that to ${OR_SETUP}`;
}

export function tasksFilesStay(paths: string[]): string {
  return `automation.install changed files that are the task's own: ${namePaths(paths)}. Those changes were dropped. Commit them, or use a command that leaves those files alone, such as \`npm ci\`.`;
}

export function cannotBeIgnored(paths: string[]): string {
  return `automation.install made ${namePaths(paths)}, which a \`!\` line in .gitignore would turn into the task's own work. Commit that, remove the line, or move that step to automation.setup.`;
}

export const TOO_MANY_FILES = `automation.install may see ${LIMITS.installFiles.toLocaleString("en-US")} files and ${LIMITS.installBytes / 2 ** 20} MB at most, and there are more. Take some out with a pattern such as "!fixtures/" in automation.install_inputs.`;
