import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { runProgram } from "@lazy/git/shell-pool";

export type HostGitOptions = {
  config?: Record<string, string>;
  stdin?: string | Buffer | Readable;
  /** Takes the output as a stream. */
  read?(stdout: Readable): Promise<unknown>;
  signal?: AbortSignal;
};

/** No hook, monitor or background job, whatever a repository's own configuration says. */
export const QUIET_GIT = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

/** Settings passed by environment show in no file and no process list. */
export function gitEnvironment(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config);
  return {
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
    GIT_CONFIG_COUNT: String(entries.length),
    ...Object.fromEntries(
      entries.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key.replace(/#\d+$/, "")],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

/** Runs git on one of the runner's own bare repositories, never on a worktree. A key may repeat as `key#2`. */
export async function hostGit(gitDir: string, args: string[], options: HostGitOptions = {}): Promise<string> {
  const { PATH } = process.env;
  const { config, stdin = "", read, signal } = options;
  const env = { PATH, GIT_DIR: gitDir, ...gitEnvironment({ ...QUIET_GIT, ...config }) };
  const { code, stdout, stderr } = await (!(stdin instanceof Readable) && !read
    ? runProgram(["git", ...args], { env, input: stdin, signal })
    : streamGit(args, env, options));
  if (code !== 0) signal?.throwIfAborted();
  if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr.slice(-3000).trim()}`);
  return String(stdout).trim();
}

async function streamGit(
  args: string[],
  env: NodeJS.ProcessEnv,
  { stdin = "", read, signal }: HostGitOptions,
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  // Out of Ctrl-C's reach, so that a save under way finishes.
  const child = spawn("git", args, { cwd: "/", env, signal, detached: true });
  pipeline(stdin instanceof Readable ? stdin : [stdin], child.stdin).catch(() => {});
  let stdout = "";
  let stderr = "";
  if (!read) child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr = (stderr + text).slice(-3000)));
  const [code] = await Promise.all([
    new Promise((resolve, reject) => child.on("close", resolve).on("error", reject)),
    read?.(child.stdout).finally(() => child.stdout.destroy()),
  ]);
  return { code, stdout, stderr };
}
