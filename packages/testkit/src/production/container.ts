import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type Child, startChild } from "@lazy/infra/processes/child";
import { readImage, type Service } from "./compose";

export type Ran = { code: number | string; stdout: Buffer; stderr: string };

export type Container = ReturnType<typeof describeContainer>;

const PATIENCE_MS = 240_000;

/** What one of a service's containers would run, as a process of this machine with these variables alone. */
export function describeContainer(service: Service, env: NodeJS.ProcessEnv) {
  const { entrypoint, healthCheck } = readImage(service.build?.target ?? "");
  let child: Child | undefined;
  let log = "";
  const onLine = (line: string) => {
    log += `${line}\n`;
  };
  const run = ([program, ...args]: string[], input?: Buffer, more = {}) =>
    new Promise<Ran>((resolve) => {
      const options = { env: { ...env, ...more }, encoding: "buffer", maxBuffer: 2 ** 30 } as const;
      const { stdin } = execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? "signal") : 0, stdout, stderr: String(stderr) }),
      );
      // A command may end without reading its input.
      stdin?.on("error", () => {}).end(input);
    });

  return {
    env,
    log: () => log,
    check: () => run(healthCheck),
    /** As `docker compose run` would. */
    run: (args: string[], input?: Buffer, more = {}) => run([...entrypoint, ...args], input, more),
    /** Resolves once its health check passes. */
    async start() {
      child = startChild({ command: [...entrypoint, ...service.command], env, onLine });
      for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(1000)) {
        const { code, stdout } = await run(healthCheck);
        if (code === 0) return;
        if (child.hasEnded() || Date.now() > deadline)
          throw new Error(`${service.command} did not become healthy: ${stdout}\n${log}`);
      }
    },
    /** Sends SIGTERM, and gives the exit code. */
    async stop() {
      await child?.stop(PATIENCE_MS);
      return child?.ended;
    },
  };
}
