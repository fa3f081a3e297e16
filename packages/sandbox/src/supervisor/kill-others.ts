import type { ChildProcess } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { markOf, otherProcesses, send, withMark } from "../marks";

const LASTING = 999_999_937;
let hasLasting = false;

/** These count as lasting from their first instant, before their shell has set the mark. */
const leaders = new Set<number>();
const isLasting = (pid: number) => leaders.has(pid) || markOf(pid) === LASTING;

export function startLasting(argv: string[], start: (argv: string[]) => ChildProcess): ChildProcess {
  hasLasting = true;
  const child = start(withMark(LASTING, argv));
  const { pid } = child;
  if (pid) leaders.add(pid);
  return child.on("exit", () => pid && leaders.delete(pid));
}

/** Kills all but the supervisor, the sandbox's init and lasting commands, and waits until they are gone. */
export async function killOthers(): Promise<void> {
  // Outside a process namespace of its own, pid -1 would mean every process of the host's user.
  if (process.ppid > 1 || process.pid > 16) throw new Error("The supervisor is not in a sandbox.");
  while (true) {
    // All stand still during the search, so that none slips through it by forking.
    send(-1, hasLasting ? "SIGSTOP" : "SIGKILL");
    const doomed = otherProcesses().filter((pid) => !hasLasting || !isLasting(pid));
    for (const pid of doomed) send(pid, "SIGKILL");
    send(-1, "SIGCONT");
    if (doomed.length === 0) return;
    await setTimeout(2);
  }
}
