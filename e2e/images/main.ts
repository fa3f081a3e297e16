// `npm run images`: builds the three images with Podman, and accepts a task on the compose file's services.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageArguments, runSandboxBuild } from "@lazy/infra/build/sandbox-image";
import { ROOT } from "@lazy/infra/paths";
import { runVisibly } from "@lazy/infra/processes/run-visibly";
import { COMPOSE } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { findProgram } from "@lazy/infra/programs/find";
import { openStack } from "./stack";

const HERE = join(ROOT, "e2e/images");

async function step(title: string, run: () => Promise<boolean>) {
  console.log(`\n${title}…`);
  if (!(await run())) throw new Error(`${title} failed: the reason is above.`);
}

async function buildImages(localBases: boolean, noNetworks: boolean) {
  // Podman's own format drops HEALTHCHECK.
  const flags = ["--format=docker", ...(noNetworks ? ["--network=host"] : [])];
  if (localBases)
    await step("Making the base images", () => runVisibly(["sh", join(HERE, "bases/make.sh"), ...flags]));
  const deploy = ["--file=infra/deploy/Dockerfile", "."];
  const tag = (name: string) => `--tag=localhost/lazy-check-${name}`;
  for (const target of ["web", "worker"])
    await step(`Building the ${target} image`, () =>
      runVisibly(["podman", "build", ...flags, tag(target), `--target=${target}`, ...deploy]),
    );
  await step("Building the sandbox's image", () =>
    runSandboxBuild("podman", [...flags, tag("sandbox"), ...packageArguments()]),
  );
}

async function runServices(noNetworks: boolean) {
  const overrides = ["compose.check.yaml", ...(noNetworks ? ["compose.no-networks.yaml"] : [])];
  const { compose, close } = await openStack(overrides.map((file) => join(HERE, file)));
  const up = () => compose(["up", "--no-build", "--detach", "--wait", "--wait-timeout=600"]);
  async function journey(part: string) {
    const ca = await compose(["exec", "-T", "proxy", "cat", "/data/caddy/pki/authorities/local/root.crt"]);
    const script =
      'printf %s "$1" >/tmp/ca.pem; NODE_EXTRA_CA_CERTS=/tmp/ca.pem node --input-type=module - $2';
    const command = ["exec", "-T", "web", "sh", "-c", script, "sh", String(ca), part];
    process.stdout.write(await compose(command, readFileSync(join(HERE, "journey.js"))));
  }
  try {
    // An interrupted check leaves its containers and its database.
    await compose(["down", "--volumes", "--remove-orphans"]);
    await up();
    await journey("new");
    const backup = await compose(["run", "--rm", "-T", "control", "backup", "-"]);
    await compose(["down", "--volumes"]);
    await compose(["run", "--rm", "-T", "control", "restore", "-"], backup);
    await up();
    await journey("restored");
  } catch (error) {
    await compose(["logs", "--tail=40"]).then(
      (logs) => process.stderr.write(logs),
      () => {},
    );
    throw error;
  } finally {
    await close();
  }
}

try {
  const flag = { type: "boolean", default: false } as const;
  const { values } = parseArgs({ options: { "local-bases": flag, "no-networks": flag, "no-build": flag } });
  const needed = ["podman", ...(values["local-bases"] ? ["mmdebstrap", "micromamba"] : [])];
  const missing = needed.filter((name) => !findProgram(name));
  if (missing.length > 0)
    throw new Error(`Install ${missing.join(" and ")} first: see docs/self-hosting.md.`);
  await ensurePrograms([COMPOSE]);
  if (!values["no-build"]) await buildImages(values["local-bases"], values["no-networks"]);
  await runServices(values["no-networks"]);
  console.log("\nThe images work.");
} catch (error) {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
