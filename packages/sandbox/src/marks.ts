import { existsSync, readdirSync, readFileSync } from "node:fs";
import { getPriority } from "node:os";

/** gVisor shows no limits. There, a priority that is this much lower than ours stands for any mark. */
const NICER = process.platform === "linux" && !existsSync("/proc/self/limits") ? 3 : null;

/**
 * A family of processes is marked by a limit on CPU time of some decades. Every descendant inherits it, even
 * a daemon that changes its parent, its session and its environment, as database servers do.
 */
export function withMark(mark: number, argv: string[]): string[] {
  if (NICER) return ["nice", "-n", String(NICER), ...argv];
  return ["/bin/sh", "-c", `ulimit -S -t ${mark} && exec "$@"`, "sh", ...argv];
}

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export function markOf(pid: number): number {
  return Number(/^Max cpu time\s+(\d+)/m.exec(read(pid, "limits"))?.[1]);
}

/** Only for use in a sandbox, which has one mark. On a host, a priority could be anybody's. */
export function isNicer(pid: number): boolean {
  try {
    return NICER !== null && getPriority(pid) === getPriority() + NICER;
  } catch {
    return false;
  }
}

/** Every process in sight that has not ended, but for this one and init. Linux only. */
export function otherProcesses(): number[] {
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid && /^State:\s+[^ZX\s]/m.test(read(pid, "status")));
}

/** False if there was nobody to signal. */
export function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
