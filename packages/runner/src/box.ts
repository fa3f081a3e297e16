import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CommandStreams,
  type Driver,
  openSandbox,
  type Sandbox,
  type SandboxSpec,
} from "@lazy/sandbox/sandbox";
import { createMutex } from "./mutex";

/** The same on every runner, because an agent's conversation is tied to its folder. */
export const WORKSPACE = "/workspace";

const LONGEST_COMMAND_MS = 10 * 60_000;
/** How long a kill waits for Lazy's own commands. An agent could make them hang to delay its own end. */
const LONGEST_SPARED_MS = 5000;
const MOST_OUTPUT_CHARS = 32 * 1024 * 1024;

export type ExecOptions = Pick<CommandStreams, "stdin" | "stdout"> & {
  env?: Record<string, string>;
  /** Exit code 1 is an answer, as it is for `grep` or `git merge-tree`, and not a failure. */
  mayDecline?: boolean;
};

/** A run's sandbox. If it dies it is launched again, so that what the agent left can still be saved. */
export type Box = {
  sandbox(): Promise<Sandbox>;
  /** Runs one of Lazy's own commands in the worktree. */
  exec(argv: string[], options?: ExecOptions): Promise<{ ok: boolean; output: string }>;
  /** For commands that must not be left half done: `killAll` waits some seconds for them. */
  spare<T>(work: () => Promise<T>): Promise<T>;
  killAll(): Promise<void>;
  /** Ends the sandbox. The next command launches another, by the spec as it is then. */
  restart(): Promise<void>;
  close(): Promise<void>;
};

/** A command's output as a stream, which ends early if `reading` fails. Destroy it to discard the rest. */
export function streamOutput(
  box: Box,
  argv: string[],
  options: ExecOptions = {},
): { bytes: PassThrough; reading: Promise<unknown> } {
  const bytes = new PassThrough();
  const stdout = (data: Buffer) =>
    bytes.destroyed ||
    new Promise<void>((resolve) => {
      bytes.once("close", resolve).write(data, () => resolve(void bytes.off("close", resolve)));
    });
  const reading = box.exec(argv, { ...options, stdout });
  reading.catch(() => {}).then(() => bytes.destroyed || bytes.end());
  return { bytes, reading };
}

const layersOf = ({ mounts }: SandboxSpec) => mounts.map(({ lower }) => lower ?? "").join("");

/**
 * `connect` runs at each launch, before any command. A sandbox is replaced once the spec has lost an overlay's
 * layer: over one that was deleted, folders read as empty, and a save would miss their files.
 */
export function createBox(
  specOf: () => SandboxSpec,
  driver: Driver,
  connect?: (sandbox: Sandbox) => Promise<void>,
): Box {
  let current: Promise<Sandbox | null> = Promise.resolve(null);
  let isClosed = false;
  let launchedLayers = "";
  const mutex = createMutex();
  async function launch(): Promise<Sandbox> {
    const spec = specOf();
    launchedLayers = layersOf(spec);
    const opened = await openSandbox(spec, driver);
    await connect?.(opened).catch(async (error: unknown) => {
      await opened.close();
      throw error;
    });
    return opened;
  }
  function sandbox(): Promise<Sandbox> {
    if (isClosed) return Promise.reject(new Error("The run has ended."));
    const next = current.then(async (last) => {
      if (launchedLayers && launchedLayers !== layersOf(specOf())) await last?.close();
      return last?.isOpen() ? last : launch();
    });
    current = next.catch(() => null);
    return next;
  }

  return {
    sandbox,
    async exec(argv, { env, stdin, stdout, mayDecline } = {}) {
      const inside = await sandbox();
      const decoder = new TextDecoder();
      let output = "";
      let errors = "";
      const collect = (data: Buffer) => {
        output += decoder.decode(data, { stream: true });
        if (output.length > MOST_OUTPUT_CHARS)
          throw new Error(`${argv[0]} printed too much in the worktree.`);
      };
      const stderr = (data: Buffer) => (errors = (errors + data).slice(-2000));
      const hung = setTimeout(() => inside.close(), LONGEST_COMMAND_MS);
      const exit = await inside
        .run({ argv, cwd: WORKSPACE, env }, { stdin, stdout: stdout ?? collect, stderr })
        .exit.finally(() => clearTimeout(hung));
      if (exit.code === 0 || (exit.code === 1 && mayDecline)) return { ok: exit.code === 0, output };
      const why = errors.trim() || (exit.startError ?? exit.signal ?? `exit code ${exit.code}`);
      throw new Error(`${argv.slice(0, 2).join(" ")} failed in the worktree: ${why}`);
    },
    spare: (work) =>
      new Promise((resolve, reject) => {
        void mutex("kills", () =>
          Promise.race([work().then(resolve, reject), sleep(LONGEST_SPARED_MS, null, { ref: false })]),
        );
      }),
    killAll: () => mutex("kills", async () => (await current)?.killAll()),
    async restart() {
      current = current.then((last) => last?.close()).then(() => null);
      await current;
    },
    async close() {
      isClosed = true;
      await (await current)?.close();
    },
  };
}
