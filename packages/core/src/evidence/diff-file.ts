import type { ChangedFile } from "../tasks/views";

/** A changed file with its text on both sides. A side that does not exist is empty. */
export type ReadFile = ChangedFile & { before: string; after: string };

/** One thing that a rule found. `name` is a test's, a script's or a dependency's. */
export type Finding = { path: string; name: string };

export const oldPathOf = ({ path, old_path }: ChangedFile): string => old_path ?? path;

/** With its closing slash, and empty for the root. */
export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** Other people's code and tests' data. Tests and manifests in there are not the project's own. */
export function isForeign(path: string): boolean {
  return /(^|\/)(node_modules|vendor|third_party|testdata|(__)?fixtures(__)?)\//.test(path);
}

/** The keys whose values differ. */
export function changedKeys(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => before.get(key) !== after.get(key),
  );
}
