import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { inScratchFolder } from "./transport";

/** Null if this machine has no `ssh-keygen`. */
export function generateSshKey(comment: string): Promise<{ publicKey: string; privateKey: string } | null> {
  return inScratchFolder(async (folder) => {
    const file = join(folder, "key");
    try {
      await promisify(execFile)("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", comment, "-f", file]);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
      throw error;
    }
    return {
      publicKey: (await readFile(`${file}.pub`, "utf8")).trim(),
      privateKey: await readFile(file, "utf8"),
    };
  });
}
