import { realpathSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { HOST_USER, makeSandboxFolder } from "../folders";
import type { Mount } from "./driver";
import type { Staging } from "./drop-root";

/** A writable overlay needs a folder for the kernel's own use, which is made beside its source. */
export async function mountArguments(mount: Mount, staging: Staging): Promise<string[]> {
  const { target, writable, lower } = mount;
  const source = realpathSync(mount.source);
  if (!lower) return [writable ? "--bind" : "--ro-bind", staging.path(source), target];
  const below = ["--overlay-src", staging.path(realpathSync(lower))];
  if (!writable) return [...below, "--overlay-src", staging.path(source), "--ro-overlay", target];
  await makeSandboxFolder(`${source}.overlay`);
  // The two must be on one mount, so it is their parent that is staged.
  if (HOST_USER !== null) await chmod(dirname(source), 0o711);
  const upper = join(staging.path(dirname(source)), basename(source));
  return [...below, "--overlay", upper, `${upper}.overlay`, target];
}
