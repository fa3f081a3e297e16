import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { bubblewrapRemedy, NOT_LINUX } from "./drivers/bubblewrap-remedy";
import { chooseDriver } from "./drivers/choose";
import { findSandboxProblem } from "./self-test";

afterEach(() => vi.unstubAllEnvs());

test("a missing bubblewrap is named with the command that installs it, and is found once it is there", async () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(await findSandboxProblem()).toMatch(/not installed.*apt-get install bubblewrap/s);
  vi.unstubAllEnvs();
  expect(await findSandboxProblem()).toBeNull();
});

test("a sandbox whose git is too old says so, and where a newer one is", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lazy-git-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, "git"), "#!/bin/sh\necho git version 2.34.1", { mode: 0o755 });
  const real = chooseDriver();
  const oldGit = { source: join(folder, "git"), target: "/usr/bin/git", writable: false };
  const launch = (spec, ...rest) => real.launch({ ...spec, mounts: [...spec.mounts, oldGit] }, ...rest);
  expect(await findSandboxProblem({ driver: { ...real, launch } })).toMatch(
    /its git is too old: it is 2\.34, and Lazy needs 2\.39.*ppa:git-core/s,
  );
});

test("a bubblewrap that fails is quoted", async () => {
  const folder = mkdtempSync(join(tmpdir(), "lazy-bwrap-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const bin = join(folder, "tools/bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1", { mode: 0o755 });
  vi.stubEnv("PATH", bin);
  expect(await findSandboxProblem()).toContain("cannot start: bwrap: No permissions\n");
});

test.each([
  ["setting up uid map: Permission denied", { appArmorRestricts: true }, "apparmor_parser"],
  ["No permissions to create new namespace", { inContainer: true }, "seccomp=unconfined"],
  ["No permissions to create new namespace", {}, "max_user_namespaces"],
  [
    "setting up uid map: Permission denied",
    { inContainer: true, appArmorRestricts: true },
    "apparmor_parser",
  ],
  [NOT_LINUX, {}, "WSL 2"],
])("the remedy for %s on a host with %o names %s", (failure, host, remedy) => {
  expect(bubblewrapRemedy(failure, { inContainer: false, appArmorRestricts: false, ...host })).toContain(
    remedy,
  );
});
