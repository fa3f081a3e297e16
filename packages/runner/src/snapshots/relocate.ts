import { AREA_PATHS, AREAS, type Laid } from "../worktree/folder";
import type { Worktree } from "../worktree/worktree";

/** Takes a folder, and on its input the old text, the new, and paths. Replaces the text in files and links. */
const REPLACE = `const fs = require("fs");
process.chdir(process.argv[1]);
const [from, to, ...paths] = JSON.parse(fs.readFileSync(0, "utf8"));
function visit(path) {
  const stats = fs.lstatSync(path);
  if (stats.isDirectory()) for (const name of fs.readdirSync(path)) visit(path + "/" + name);
  const target = stats.isSymbolicLink() ? fs.readlinkSync(path) : "";
  if (target.includes(from)) fs.unlinkSync(path), fs.symlinkSync(target.replaceAll(from, to), path);
  const bytes = stats.isFile() && stats.size < 2 ** 30 && fs.readFileSync(path);
  if (!bytes || !bytes.includes(from)) return;
  for (let at = bytes.indexOf(from); at >= 0; at = bytes.indexOf(from, at)) bytes.write(to, at);
  fs.chmodSync(path, 0o600), fs.writeFileSync(path, bytes), fs.chmodSync(path, stats.mode);
  fs.utimesSync(path, stats.atime, stats.mtime);
}
paths.forEach(visit);`;

/**
 * With no sandbox, `install` saw its folders at their real paths, and may have recorded those, as a virtual
 * environment does. A snapshot's path is as long as a worktree's, so even binaries can be corrected.
 */
export async function relocate({ box, job }: Worktree, id: string, roots: Laid["roots"]): Promise<void> {
  const [from, to] = [`/snapshots/${job.project.id}/${id}`, `/worktrees/${job.project.id}/${job.task.id}`];
  for (const area of AREAS)
    await box.exec([process.execPath, "-e", REPLACE, AREA_PATHS[area]], {
      stdin: JSON.stringify([from, to, ...roots[area]]),
    });
}
