import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const IS_ROOT = process.getuid?.() === 0;

/** Where micromamba installs for us. Root's home is closed to the users that root's programs run as. */
export const TOOLS_DIR = IS_ROOT ? "/opt/lazy-tools" : join(homedir(), ".local/share/lazy/tools");

export function searchPath(): string[] {
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(TOOLS_DIR, "bin")];
  return [...new Set(folders.filter(Boolean).map((folder) => resolve(folder)))];
}

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of the first of these programs that is installed. */
export function findProgram(...names: string[]): string | undefined {
  return names.flatMap((name) => searchPath().map((folder) => join(folder, name))).find(isExecutable);
}

export function findChromium(): string | undefined {
  const named = process.env.LAZY_CHROMIUM;
  if (named) return isExecutable(named) ? named : findProgram(named);
  const apps = ["Chromium", "Google Chrome"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);
  return findProgram("chromium", "google-chrome", "chromium-browser") ?? apps.find(isExecutable);
}
