import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { trustedBundle } from "@lazy/network/authorities";
import { chooseDriver, DEFAULT_IMAGE, type DriverChoice } from "@lazy/sandbox/choose-driver";
import { ROOT } from "../paths";
import { runVisibly } from "../processes/run-visibly";
import { findProgram } from "../programs/find";

const DOCKERFILE = join(ROOT, "infra/sandbox/Dockerfile");
const LABEL = "lazy.inputs";
const AGENTS = ["@anthropic-ai/claude-code", "@openai/codex"];

/** The npm packages of the agents' CLIs and of mise, at the worker's own versions. */
export function packageArguments(): string[] {
  const manifest = (folder: string) => JSON.parse(readFileSync(join(ROOT, folder, "package.json"), "utf8"));
  const { dependencies } = manifest("apps/worker");
  const mise = manifest("packages/runner").optionalDependencies["@jdxcode/mise-linux-x64"];
  return [
    `--build-arg=AGENTS=${AGENTS.map((name) => `${name}@${dependencies[name]}`).join(" ")}`,
    `--build-arg=MISE=@jdxcode/mise-linux-${process.arch}@${mise}`,
  ];
}

/** Builds the Dockerfile, in which npm trusts what Lazy does. Returns whether that succeeded. */
export async function runSandboxBuild(engine: string, flags: string[]): Promise<boolean> {
  const context = mkdtempSync(join(tmpdir(), "lazy-image-"));
  try {
    writeFileSync(join(context, "Dockerfile"), readFileSync(DOCKERFILE));
    writeFileSync(join(context, "ca.pem"), trustedBundle() ?? "");
    return await runVisibly([engine, "build", ...flags, context]);
  } finally {
    rmSync(context, { recursive: true });
  }
}

/**
 * Builds the default image if it is wanted and out of date.
 * Lazy serves without it, and the worker reports the problem.
 */
export async function buildSandboxImage(choice: DriverChoice): Promise<void> {
  const driver = chooseDriver(choice);
  const engine = driver.ownImage === DEFAULT_IMAGE && findProgram(driver.name);
  if (!engine) return;
  const packages = driver.runsHostPrograms ? [] : packageArguments();
  const inputs = createHash("sha256")
    .update(readFileSync(DOCKERFILE))
    .update(packages.join(" "))
    .digest("hex");
  const inspect = ["image", "inspect", "--format={{json .Config.Labels}}", DEFAULT_IMAGE];
  if (spawnSync(engine, inspect, { encoding: "utf8", timeout: 60_000 }).stdout?.includes(inputs)) return;

  console.log(`Building the sandbox's image with ${driver.name}…`);
  const flags = [`--tag=${DEFAULT_IMAGE}`, `--label=${LABEL}=${inputs}`, ...packages];
  if (await runSandboxBuild(engine, flags)) return;
  console.log(
    "The image could not be built: the reason is above. Fix that and start again, or name another in LAZY_SANDBOX_IMAGE.",
  );
}
