import { spawn } from "node:child_process";
import type { Launch } from "./drivers/driver";

export const BARE_ENVIRONMENT = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };

/**
 * Starts a process that runs `command` once its pipe closes: when the returned function is called, or when
 * this process ends, however it ends.
 */
export function armCleanUp(command: Pick<Launch, "argv" | "env">): () => Promise<void> {
  const child = spawn("/bin/sh", ["-c", 'read _; exec "$@"', "sh", ...command.argv], {
    cwd: "/",
    env: command.env ?? BARE_ENVIRONMENT,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const done = new Promise<void>((resolve) => {
    child.on("error", () => resolve()).on("exit", () => resolve());
  });
  return () => {
    child.stdin?.destroy();
    return done;
  };
}
