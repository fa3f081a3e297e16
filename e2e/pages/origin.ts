import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function git(folder: string, ...args: string[]): string {
  const settings = ["user.name=Owner", "user.email=owner@example.test", "safe.directory=*"];
  return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
  }).trim();
}

/** A checkout on `trunk` with these files in one commit; with no files, it has no commit. */
export function makeOrigin(folder: string, files: Record<string, string> = {}): string {
  mkdirSync(folder);
  git(folder, "init", "--initial-branch=trunk");
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  if (Object.keys(files).length > 0) {
    git(folder, "add", ".");
    git(folder, "commit", "-m", "Begin");
  }
  return folder;
}
