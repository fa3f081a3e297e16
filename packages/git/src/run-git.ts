import { statfs } from "node:fs/promises";
import type { GitResult } from "./git-result";
import { withCachedResult } from "./result-cache";
import { runProgram } from "./shell-pool";
import { clearStaleLocks, locksNamedIn } from "./stale-locks";

export type GitOptions = {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Passed by environment, so a token in it does not show in the process list. */
  config?: [key: string, value: string][];
  /** Output past this is dropped, and git is ended. */
  maxBytes?: number;
  timeoutMs?: number;
  /** Ends git as a time-out does. */
  signal?: AbortSignal;
  onStderr?: (text: string) => void;
  /** Set if the result depends on these objects alone, and so may be cached. */
  cacheBy?: string[];
};

const BASE_CONFIG: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.quotePath", "false"],
  ["core.fsync", "objects,reference"],
  ["core.filesRefLockTimeout", "5000"],
  ["core.packedRefsTimeout", "5000"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

const INHERITED = /^(PATH|TMPDIR|GIT_SSL_CAPATH|SSL_CERT_(FILE|DIR))$/;

/** No user's or system's configuration, no hooks and no prompts: git does only what Lazy asks. */
export function gitEnvironment(options: Pick<GitOptions, "env" | "config">): NodeJS.ProcessEnv {
  const config = [...BASE_CONFIG, ...(options.config ?? [])];
  return Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => INHERITED.test(name)),
    ...config.flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
    ...Object.entries({
      GIT_CONFIG_COUNT: String(config.length),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_TERMINAL_PROMPT: "0",
      // Also keeps curl from the host user's .netrc.
      HOME: "/nonexistent",
      LC_ALL: "C",
      ...options.env,
    }),
  ]) as NodeJS.ProcessEnv;
}

/** Does not throw on a non-zero exit code. `repo` is the bare repository's folder. */
export async function tryGit(repo: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { cacheBy, ...rest } = options;
  if (cacheBy) return withCachedResult([repo, args, rest], cacheBy, () => tryGit(repo, args, rest));
  const { input, maxBytes = 256 * 1024 ** 2, timeoutMs = 120_000 } = options;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  options.signal?.addEventListener("abort", () => timeout.abort());
  const result = await runProgram(["git", `--git-dir=${repo}`, ...args], {
    env: gitEnvironment(options),
    input,
    maxBytes,
    signal: timeout.signal,
    onStderr: options.onStderr,
  }).finally(() => clearTimeout(timer));
  if (result.code !== 0 && (await clearStaleLocks(repo, locksNamedIn(result.stderr))))
    return tryGit(repo, args, options);
  // Git does not always say why a write failed.
  if (result.code !== 0 && result.stderr && (await isOnFullDisk(repo)))
    result.stderr += "No space left on device\n";
  return { ...result, timedOut: timeout.signal.aborted };
}

async function isOnFullDisk(repo: string): Promise<boolean> {
  const disk = await statfs(repo).catch(() => null);
  return disk !== null && disk.blocks > 0 && disk.bavail * disk.bsize < 1024 ** 2;
}

export function gitFailure(args: string[], result: GitResult): Error {
  return new Error(`git ${args[0]} ${result.timedOut ? "timed out" : "failed"}: ${result.stderr.trim()}`);
}

/** For commands that must succeed. Gives their output, less the last line end. */
export async function git(repo: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(repo, args, options);
  if (result.code !== 0 || result.truncated) throw gitFailure(args, result);
  return result.stdout.toString().replace(/\n$/, "");
}

/** For commands that say "no" with exit code 1. Gives null then. */
export async function gitOrNull(repo: string, args: string[], options?: GitOptions): Promise<string | null> {
  const result = await tryGit(repo, args, options);
  if (result.code === 1) return null;
  if (result.code !== 0) throw gitFailure(args, result);
  return result.stdout.toString().trim();
}
