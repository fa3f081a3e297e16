import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, relative } from "node:path";
import { HOST_USER } from "../folders";
import { settingsArguments } from "./system-settings";

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

export function isSystemPath(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(folder, path));
}

/** Whether the user who launches sandboxes can walk to this path. */
export function isReachable(path: string): boolean {
  if (HOST_USER === null || path === "/") return true;
  return (statSync(dirname(path)).mode & 0o001) !== 0 && isReachable(dirname(path));
}

/** Bubblewrap's arguments for the system folders, with an empty one laid over each of `hidden`. */
export function systemArguments(hidden: string[]): string[] {
  const folders = SYSTEM_FOLDERS.filter((folder) => existsSync(folder));
  const showing = hidden
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => isSystemPath(path) && isReachable(path));
  const covered = showing.filter((path) => !showing.some((other) => other !== path && isWithin(other, path)));
  return [
    ...folders.flatMap((folder) =>
      lstatSync(folder).isSymbolicLink()
        ? ["--symlink", readlinkSync(folder), folder]
        : ["--ro-bind", folder, folder],
    ),
    ...settingsArguments(),
    ...covered.flatMap((path) => ["--tmpfs", path, "--remount-ro", path]),
  ];
}
