import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import type { TestServer } from "./test-server";

export type TestWorker = {
  child: ChildProcess;
  dir: string;
  logs: { level: number; msg: string; name: string }[];
  /** Gives the exit code. */
  end(signal: NodeJS.Signals): Promise<number | null>;
  hasLogged(message: string): Promise<void>;
};

const MAIN = join(import.meta.dirname, "../../../apps/worker/dist/main.js");

/** The built worker in the turns role, with a folder of its own unless given one. It ends with the test. */
export function startTestWorker(
  server: TestServer,
  { dir = join(server.scratch, randomUUID()), env = {} }: { dir?: string; env?: Record<string, string> } = {},
): TestWorker {
  const child = spawn(process.execPath, [MAIN], {
    env: {
      PATH: process.env.PATH,
      LAZY_ROLES: "turns",
      LAZY_URL: server.url,
      LAZY_RUNNER_TOKEN: server.runnerToken,
      LAZY_DATA_DIR: dir,
      ...env,
    },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const logs: TestWorker["logs"] = [];
  createInterface(child.stdout).on("line", (line) => logs.push(JSON.parse(line)));
  const exited = once(child, "close");
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => end("SIGKILL"));
  const hasLogged = (message: string) => expect.poll(() => logs.map(({ msg }) => msg)).toContain(message);
  return { child, dir, logs, end, hasLogged };
}
