import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { makeSandboxFolder, removeSandboxFolder } from "./folders";
import { type Driver, openSandbox } from "./sandbox";

/** Replacing a folder needs extended attributes, which some file systems lack though they mount an overlay. */
const REPLACE_FOLDER = "test -d kept/old && rm -r kept && mkdir kept && test ! -e kept/old";

/** Whether the driver can overlay folders on the disk of `scratch`. Bubblewrap before 0.11 cannot, nor can every disk. */
export async function supportsOverlays(driver: Driver, scratch: string): Promise<boolean> {
  if (!driver.mayOverlay) return false;
  const root = await mkdtemp(join(scratch, "overlay-"));
  const [source, lower] = [join(root, "upper"), join(root, "lower")];
  try {
    for (const folder of [source, lower, join(lower, "kept"), join(lower, "kept/old")])
      await makeSandboxFolder(folder);
    const sandbox = await openSandbox(
      { mounts: [{ source, lower, target: "/workspace", writable: true }] },
      driver,
    );
    const { exit } = sandbox.run({ argv: ["sh", "-c", REPLACE_FOLDER], cwd: "/workspace" });
    return (await exit.finally(() => sandbox.close())).code === 0;
  } catch {
    return false;
  } finally {
    await removeSandboxFolder(root);
  }
}
