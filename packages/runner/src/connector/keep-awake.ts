import { spawn } from "node:child_process";

const INHIBITOR =
  process.platform === "darwin"
    ? ["caffeinate", "-i"]
    : ["systemd-inhibit", "--what=idle", "--who=Lazy", "--why=An agent is at work"];

/** Keeps the machine from idle sleep until the returned function is called, or this process ends in any way. */
export function keepAwake(onFailure: (program: string) => void): () => void {
  const [program = "", ...args] = INHIBITOR;
  // `cat` lasts for as long as its input does.
  const child = spawn(program, [...args, "cat"], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  child.on("error", () => onFailure(program)).on("exit", (code) => code && onFailure(program));
  child.stdin.on("error", () => {});
  return () => void child.stdin.end();
}
