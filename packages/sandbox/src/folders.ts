import { execFile } from "node:child_process";
import { lchown, mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";

/** Who sandboxes run as on the host when Lazy is root: an id that no account has. Null means Lazy's own user. */
export const HOST_USER: number | null = process.getuid?.() === 0 ? 65533 : null;

/** Makes a folder that a sandbox can write to, if it is not there. */
export async function makeSandboxFolder(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await mkdir(path, { recursive: true, mode: 0o700 });
  await giveToSandbox(path);
}

/** Makes the sandbox's user the owner of a file, folder or link. */
export async function giveToSandbox(path: string): Promise<void> {
  if (HOST_USER !== null) await lchown(path, HOST_USER, HOST_USER);
}

/** Removes what a sandbox wrote, once it has ended. Links are not followed. */
export async function removeSandboxFolder(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true });
  await remove().catch(async () => {
    // Some tools, Go among them, leave read-only folders.
    await new Promise((done) => execFile("chmod", ["-R", "u+rwX", "--", path], done));
    await remove();
  });
}
