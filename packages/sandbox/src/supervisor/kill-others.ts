import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

function isRunning(pid: number): boolean {
  try {
    return !/^State:\s+[ZX]/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** Kills all but the supervisor and the sandbox's init, and waits until they are gone. */
export async function killOthers(): Promise<void> {
  // Outside a process namespace of its own, pid -1 would mean every process of the host's user.
  if (process.ppid > 1 || process.pid > 16) throw new Error("The supervisor is not in a sandbox.");
  const others = () =>
    readdirSync("/proc")
      .map(Number)
      .filter((pid) => pid > 1 && pid !== process.pid && isRunning(pid));
  while (others().length > 0) {
    try {
      process.kill(-1, "SIGKILL");
    } catch {
      // The last of them ended by itself.
    }
    await setTimeout(2);
  }
}
