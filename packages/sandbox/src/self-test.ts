import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chooseDriver } from "./drivers/choose";
import { type Driver, NO_GIT, NO_WRITE, OLD_GIT, type SandboxSpec } from "./drivers/driver";
import { UNCONFINED_WARNING } from "./drivers/unconfined";
import { isAtLeastVersion, LEAST_GIT, versionIn } from "./drivers/versions";
import { makeSandboxFolder, removeSandboxFolder } from "./folders";
import { openSandbox, SandboxUnavailable } from "./sandbox";

export type SelfTest = Pick<SandboxSpec, "memoryBytes" | "cpus" | "image"> & {
  driver?: Driver;
  /** Called if the sandbox works, but protects less than it should. */
  warn?(text: string): void;
};

const VERSION_CHARS = 200;

/** The sandbox's git need not be the one that the launcher checked. */
function gitProblem(said: string): string | null {
  const version = versionIn(said);
  if (!version) return NO_GIT;
  return isAtLeastVersion(version, LEAST_GIT)
    ? null
    : `${OLD_GIT}: it is ${version}, and Lazy needs ${LEAST_GIT}.`;
}

/** Launches a sandbox, and runs git and writes a file in it. Null if that worked; else cause and remedy. */
export async function findSandboxProblem(options: SelfTest = {}): Promise<string | null> {
  const { driver = chooseDriver(), warn, ...limits } = options;
  const source = join(tmpdir(), `lazy-self-test-${randomUUID()}`);
  try {
    await makeSandboxFolder(source);
    const mounts = [{ source, target: "/workspace", writable: true }];
    const sandbox = await openSandbox({ mounts, ...limits }, driver);
    const argv = ["sh", "-c", "touch written; git --version"];
    let said = "";
    const stdout = (data: Buffer) => {
      said = (said + data).slice(0, VERSION_CHARS);
    };
    const exit = await sandbox
      .run({ argv, cwd: "/workspace" }, { stdout })
      .exit.finally(() => sandbox.close());
    const cause = existsSync(join(source, "written")) ? gitProblem(exit.code === 0 ? said : "") : NO_WRITE;
    if (cause) throw new SandboxUnavailable(cause, driver.remedy(cause));
    if (driver.name === "none") warn?.(UNCONFINED_WARNING);
    if (sandbox.warnings) warn?.(`The sandbox works, but ${driver.name} said: ${sandbox.warnings}`);
    return null;
  } catch (error) {
    return (error as Error).message;
  } finally {
    await removeSandboxFolder(source).catch(() => {});
  }
}
