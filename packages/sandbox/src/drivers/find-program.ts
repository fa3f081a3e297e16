import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // A folder that may be entered has the same permission.
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of a program on Lazy's own PATH, or in `folders` if given. */
export function findProgram(
  name: string,
  folders: string[] = (process.env.PATH ?? "").split(delimiter),
): string | null {
  const files = folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, name));
  return files.find(isExecutable) ?? null;
}
