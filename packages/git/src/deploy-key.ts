import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { LazyError } from "@lazy/core/errors";
import { inScratchFolder } from "./transport";

export function generateDeployKey(comment: string): Promise<{ publicKey: string; privateKey: string }> {
  return inScratchFolder(async (folder) => {
    const file = join(folder, "key");
    await promisify(execFile)("ssh-keygen", [
      "-q",
      "-t",
      "ed25519",
      "-N",
      "",
      "-C",
      comment,
      "-f",
      file,
    ]).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
      throw new LazyError(
        "origin_unreachable",
        "This server has no SSH client. Ask the operator to install OpenSSH, or use an https origin with an access token.",
      );
    });
    return {
      publicKey: (await readFile(`${file}.pub`, "utf8")).trim(),
      privateKey: await readFile(file, "utf8"),
    };
  });
}
