import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";

vi.mock("../../bootstrap.js", async (original) => ({
  ...(await original()),
  withCheckoutLock: (work) => work(),
}));

/** A machine with no git, whose apt offers this one once its lists are fetched. `sudo` only records its calls. */
async function machineOffering(version: string) {
  const home = mkdtempSync(join(tmpdir(), "lazy-programs-"));
  const [bin, calls] = [join(home, "bin"), join(home, "calls")];
  const add = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  mkdirSync(bin);
  add("apt-get", "exit 1");
  add("apt-cache", `[ -e ${calls} ] && printf 'git:\\n  Installed: (none)\\n  Candidate: ${version}\\n'`);
  add("sudo", `[ "$1" = -n ] || { shift 2; echo "apt: $*" >> ${calls}; }`);
  vi.stubEnv("PATH", bin).stubEnv("LAZY_TOOLS_DIR", join(home, "tools"));
  vi.spyOn(process, "getuid").mockReturnValue(1000);
  vi.spyOn(console, "log").mockReturnValue();
  vi.resetModules();
  onTestFinished(() => {
    vi.unstubAllEnvs().restoreAllMocks();
    rmSync(home, { recursive: true });
  });
  const [{ ensurePrograms }, { GIT }] = [await import("./ensure-programs"), await import("./catalogue")];
  return {
    addMicromamba: () => add("micromamba", `echo "micromamba: $*" >> ${calls}`),
    start: () => ensurePrograms([GIT]).catch((error) => error.message),
    calls: () => (existsSync(calls) ? readFileSync(calls, "utf8") : ""),
  };
}

test("a git that is too old is neither installed nor advised, and a newer one's source is named", async () => {
  const machine = await machineOffering("1:2.34.1-1ubuntu1.11");
  const advice = await machine.start();
  expect(advice).toMatch(/apt has only git 2\.34.*ppa:git-core\/ppa/);
  expect(advice).not.toContain("`sudo apt-get install git`");
  expect(machine.calls()).not.toContain("git");

  machine.addMicromamba();
  expect(await machine.start()).toContain("Run `micromamba create");
  expect(machine.calls()).toMatch(/^micromamba: .* git$/m);
});

test("a git that is new enough is installed with apt", async () => {
  const machine = await machineOffering("1:2.39.5-0+deb12u2");
  await machine.start();
  expect(machine.calls()).toContain("apt: git\n");
});
