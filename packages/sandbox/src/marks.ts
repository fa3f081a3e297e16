import { readdirSync, readFileSync } from "node:fs";

/**
 * A family of processes is marked by a limit on CPU time of some decades. Every descendant inherits it, even
 * a daemon that changes its parent, its session and its environment, as database servers do.
 */
export function withMark(mark: number, argv: string[]): string[] {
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
