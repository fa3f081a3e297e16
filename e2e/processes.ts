import { execFileSync } from "node:child_process";
import type { Install } from "@lazy/testkit/install";

export function liveProcesses() {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,pgid=,stat=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([pid, , , state]) => pid && !state.startsWith("Z"))
    .map(([pid, parent, group, , ...args]) => ({
      pid: +pid,
      parent: +parent,
      group: +group,
      args: args.join(" "),
    }));
}

/** An install's descendants, and whatever shares a process group with one of them. */
export function processesOf(install: Install) {
  const all = liveProcesses();
  const pids = new Set([install.pid]);
  for (const pid of pids) {
    for (const other of all) if (other.parent === pid || other.group === pid) pids.add(other.pid);
  }
  return all.filter(({ pid }) => pids.has(pid));
}
