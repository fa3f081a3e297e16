import { openSandbox } from "./sandbox";

/** Launches a sandbox and runs git in it. Null if that worked; else the cause and the remedy. */
export async function findSandboxProblem(): Promise<string | null> {
  try {
    const sandbox = await openSandbox({ mounts: [] });
    const exit = await sandbox.run({ argv: ["git", "--version"] }).exit.finally(() => sandbox.close());
    if (exit.code === 0) return null;
    return "git does not run inside the sandbox, which sees only programs under /usr. Install it with `sudo apt-get install git`, or your system's equivalent.";
  } catch (error) {
    return (error as Error).message;
  }
}
