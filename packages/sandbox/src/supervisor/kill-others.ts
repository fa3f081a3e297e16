import type { ChildProcess } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { isNicer, markOf, otherProcesses, send, withMark } from "../marks";
import { trackGroups } from "./groups";
import { HOST_MARK, LASTING_MARK } from "./mode";

const groups = process.platform === "linux" ? null : trackGroups();

let hasLasting = false;
/** These count as lasting from their first instant, before their shell has set the mark. */
const leaders = new Set<number>();
const isLasting = (pid: number) => leaders.has(pid) || markOf(pid) === LASTING_MARK;

/** Starts a command so that it and its descendants can be told from all others. */
export function startKnown(
  argv: string[],
  lasting: boolean,
  start: (argv: string[]) => ChildProcess,
): ChildProcess {
  const child = start(lasting ? withMark(LASTING_MARK, argv) : argv);
  const { pid } = child;
  if (pid) groups?.add(pid, lasting);
  if (!pid || !lasting) return child;
  hasLasting = true;
  leaders.add(pid);
  return child.on("exit", () => leaders.delete(pid));
}

/** Returns how many it found. */
function killInSandbox(): number {
  // Outside a process namespace of its own, pid -1 would mean every process of the host's user.
  if (process.ppid > 1 || process.pid > 100) throw new Error("The supervisor is not in a sandbox.");
  // All stand still during the search, so that none slips through it by forking.
  send(-1, hasLasting ? "SIGSTOP" : "SIGKILL");
  const doomed = otherProcesses().filter((pid) => !isLasting(pid) && !isNicer(pid));
  for (const pid of doomed) send(pid, "SIGKILL");
  send(-1, "SIGCONT");
  return doomed.length;
}

/** Signals only what bears this supervisor's marks. One that may not be signalled does not count. */
function killOnHost(lastingToo: boolean): number {
  if (groups) {
    groups.kill(lastingToo);
    return 0;
  }
  const isDoomed = (pid: number) => (isLasting(pid) ? lastingToo : markOf(pid) === HOST_MARK);
  return otherProcesses().filter((pid) => isDoomed(pid) && send(pid, "SIGKILL")).length;
}

async function killUntilGone(): Promise<void> {
  while ((HOST_MARK === null ? killInSandbox() : killOnHost(false)) > 0) await setTimeout(2);
}

let lastKilling = Promise.resolve();

/**
 * Kills all that commands started, but for lasting ones, and waits until it is gone. One at a time: an
 * earlier call that outlasted a later one would kill the next command, which may be a save.
 */
export function killOthers(): Promise<void> {
  lastKilling = lastKilling.then(killUntilGone, killUntilGone);
  return lastKilling;
}

/** A sandbox's processes end with its supervisor. On the host they must be killed first. */
export async function endAll(exitCode: number): Promise<never> {
  while (HOST_MARK !== null && killOnHost(true) > 0) await setTimeout(2);
  process.exit(exitCode);
}
