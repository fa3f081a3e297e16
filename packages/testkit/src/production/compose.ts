import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "@lazy/infra/paths";
import { COMPOSE, findCompose } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";

export const DEPLOY = join(ROOT, "infra/deploy");

export type Service = {
  build?: { target: string };
  command: string[];
  environment: Record<string, string>;
  deploy?: { replicas: number };
  networks: Record<string, unknown>;
  ports?: { published: string }[];
  volumes?: { type: string; source: string; target: string }[];
};

/** The services as Compose itself reads them, with these lines in `.env`. It needs no Docker engine. */
export async function readServices(dotEnv: Record<string, string>): Promise<Record<string, Service>> {
  await ensurePrograms([COMPOSE]);
  const cwd = mkdtempSync(join(tmpdir(), "lazy-compose-"));
  try {
    cpSync(DEPLOY, cwd, { recursive: true });
    const lines = Object.entries(dotEnv).map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(join(cwd, ".env"), lines.join(""));
    const [program, ...args] = [...(findCompose() ?? []), "config", "--format=json"];
    const env = { PATH: process.env.PATH, HOME: process.env.HOME };
    return JSON.parse((await promisify(execFile)(program, args, { cwd, env })).stdout).services;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** An image's commands as the Dockerfile has them, with this checkout for `/app`. */
export function readImage(target: string): { entrypoint: string[]; healthCheck: string[] } {
  const stages = readFileSync(join(DEPLOY, "Dockerfile"), "utf8").split(/^FROM .* AS /m);
  const stage = stages.find((text) => text.startsWith(`${target}\n`)) ?? "";
  const command = (instruction: string): string[] =>
    JSON.parse(new RegExp(`^${instruction} .*?(\\[.*\\])$`, "m").exec(stage)?.[1] ?? "").map((word: string) =>
      word.replace(/^\/app\//, `${ROOT}/`),
    );
  return { entrypoint: command("ENTRYPOINT"), healthCheck: command("HEALTHCHECK") };
}
