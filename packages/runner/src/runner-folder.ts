import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";

export type RunnerFolder = { dir: string; id: string; release(): void };

/** The lock belongs to the open file, so the kernel frees it however this process ends. */
function isTaken(fd: number): boolean {
  const busy = 75;
  const args = ["--nonblock", `--conflict-exit-code=${busy}`, "3"];
  return spawnSync("flock", args, { stdio: ["ignore", "ignore", "ignore", fd] }).status === busy;
}

/** Takes `root` as this runner's folder; or, if another runner has it, the first free `runners/<n>` in it. */
export function takeRunnerFolder(root: string): RunnerFolder {
  for (let number = 1; ; number++) {
    const dir = number === 1 ? resolve(root) : resolve(root, "runners", String(number));
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    const idFile = join(dir, "runner-id");
    const fd = openSync(idFile, "a");
    if (isTaken(fd)) {
      closeSync(fd);
      continue;
    }
    const id = z.uuid().safeParse(readFileSync(idFile, "utf8").trim()).data ?? randomUUID();
    writeFileSync(idFile, `${id}\n`);
    rmSync(join(dir, "scratch"), { recursive: true, force: true });
    for (const name of ["worktrees", "mirrors", "caches", "snapshots", "scratch"])
      mkdirSync(join(dir, name), { recursive: true, mode: 0o700 });
    return { dir, id, release: () => closeSync(fd) };
  }
}
