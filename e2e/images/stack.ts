import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ROOT } from "@lazy/infra/paths";
import { startChild } from "@lazy/infra/processes/child";
import { findCompose } from "@lazy/infra/programs/catalogue";

/** Not the compose file's own name, because the check deletes its volumes. */
const PROJECT = "lazy-check";
const podman = (...args: string[]) => promisify(execFile)("podman", args);
const secret = () => randomBytes(32).toString("hex");

/** Podman leaves the timing of health checks to systemd, which not every machine runs. */
async function runHealthChecks(signal: AbortSignal) {
  const filters = [`--filter=label=com.docker.compose.project=${PROJECT}`, "--filter=health=starting"];
  for (; !signal.aborted; await sleep(2000)) {
    const { stdout } = await podman("ps", "--quiet", ...filters).catch(() => ({ stdout: "" }));
    for (const id of stdout.match(/\w+/g) ?? []) await podman("healthcheck", "run", id).catch(() => {});
  }
}

/** Docker Compose on a Podman service of its own, in a copy of `infra/deploy` with a new `.env`. */
export async function openStack(overrides: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), "lazy-images-"));
  const filter = (path: string) => !path.endsWith(".env");
  cpSync(join(ROOT, "infra/deploy"), cwd, { recursive: true, filter });
  const dotEnv = {
    // Caddy signs for such a name by itself.
    LAZY_DOMAIN: "lazy.internal",
    POSTGRES_PASSWORD: secret(),
    LAZY_SECRET_KEY: secret(),
    LAZY_RUNNER_TOKEN: secret(),
    LAZY_ADMIN_EMAIL: "operator@example.test",
    LAZY_ADMIN_TOKEN: secret(),
  };
  const lines = Object.entries(dotEnv).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(cwd, ".env"), lines.join(""));
  // For compose.no-networks.yaml. Containers read it as other users, whatever the umask.
  writeFileSync(join(cwd, "hosts"), `127.0.0.1 localhost postgres proxy redis web ${dotEnv.LAZY_DOMAIN}\n`);
  chmodSync(join(cwd, "hosts"), 0o644);

  const socket = join(cwd, "podman.sock");
  const service = startChild({ command: ["podman", "system", "service", "--time=0", `unix://${socket}`] });
  for (; !existsSync(socket); await sleep(100)) if (service.hasEnded()) throw new Error(service.tail());
  const closing = new AbortController();
  const checking = runHealthChecks(closing.signal);

  const files = ["compose.yaml", "compose.podman.yaml", ...overrides].map((file) => `--file=${file}`);
  const [program, ...common] = [...findCompose(), `--project-name=${PROJECT}`, "--progress=quiet", ...files];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOCKER_HOST: `unix://${socket}` };

  /** Gives the command's output, and throws if it fails. */
  async function compose(args: string[], input: Buffer | string = ""): Promise<Buffer> {
    const child = spawn(program, [...common, ...args], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.on("error", () => {}).end(input);
    const [output, [code]] = await Promise.all([buffer(child.stdout), once(child, "close")]);
    if (code !== 0) throw new Error(`${output}\`compose ${args.join(" ")}\` failed: the reason is above.`);
    return output;
  }

  return {
    compose,
    async close() {
      await compose(["down", "--volumes", "--remove-orphans"]).catch(({ message }) => console.error(message));
      closing.abort();
      await Promise.all([checking, service.stop(5000)]);
      rmSync(cwd, { recursive: true });
    },
  };
}
