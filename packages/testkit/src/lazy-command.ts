import { type ChildProcess, spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "@lazy/infra/paths";

export type LazyOptions = {
  env?: NodeJS.ProcessEnv;
  /** Null leaves standard input open. */
  input?: string | Uint8Array | null;
  cwd?: string;
  terminal?: boolean;
};

export type LazyResult = { code: number | null; stdout: string; stderr: string };

/** Await it for the result. `soFar` and `process` are for commands that keep running. */
export type LazyRun = Promise<LazyResult> & { soFar(): LazyResult; process: ChildProcess };

export type Lazy = (args: string[], options?: LazyOptions) => LazyRun;

/** `script` gives a command a terminal. Linux's takes a shell line, and BSD's the words. */
function onTerminal(command: string[]): string[] {
  const line = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  return process.platform === "linux"
    ? ["script", "-qec", line, "/dev/null"]
    : ["script", "-q", "/dev/null", ...command];
}

/** The code of a running `lazy login`. */
export async function codeShownBy(login: LazyRun): Promise<string> {
  for (; ; await sleep(50)) {
    const [code] = /\b[A-Z]{4}-[A-Z]{4}\b/.exec(login.soFar().stderr) ?? [];
    if (code) return code;
    if (login.process.exitCode !== null) throw new Error((await login).stderr);
  }
}

/** Runs the built CLI, or an installed one, with these variables and no others. */
export function lazyCommand(baseEnv: NodeJS.ProcessEnv, installed?: string): Lazy {
  return (args, { env, input, cwd = tmpdir(), terminal } = {}) => {
    const command = [
      ...(installed ? [installed] : [process.execPath, join(ROOT, "apps/cli/bin/lazy.js")]),
      ...args,
    ];
    const [program, ...rest] = terminal ? onTerminal(command) : command;
    const child = spawn(program, rest, {
      cwd,
      env: { ...baseEnv, ...env },
    });
    const result: LazyResult = { code: null, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        result[name] += text;
      });
    }
    // A command may end without reading its input.
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    const ended = new Promise<LazyResult>((resolve, reject) => {
      child.on("error", reject).on("close", (code) => resolve({ ...result, code }));
    });
    return Object.assign(ended, { soFar: () => result, process: child });
  };
}
