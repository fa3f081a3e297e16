import { afterEach, expect, test, vi } from "vitest";
import { findSandboxProblem } from "../self-test";
import { chooseDriver, readDriverChoice } from "./choose";

afterEach(() => vi.unstubAllEnvs());

test("the default is bubblewrap on Linux and a container elsewhere, even with no engine installed", () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(readDriverChoice({ LAZY_SANDBOX: " " }, "linux").name).toBe("bubblewrap");
  expect(readDriverChoice({}, "darwin").name).toBe("docker");
});

test.each([
  [{ LAZY_SANDBOX: "off" }, "LAZY_SANDBOX must be bubblewrap, docker, podman or none"],
  [
    { LAZY_SANDBOX_RUNTIME: "runsc" },
    "LAZY_SANDBOX_RUNTIME is for containers, but the sandbox is bubblewrap",
  ],
  [{ LAZY_SANDBOX_OVERLAYS: "off" }, "LAZY_SANDBOX_OVERLAYS must be 1, or 0"],
  [{ LAZY_SANDBOX: "none", LAZY_SANDBOX_IMAGE: "node" }, "LAZY_SANDBOX_IMAGE is for containers"],
  [{ LAZY_SANDBOX: "docker", LAZY_SANDBOX_IMAGE: "--privileged" }, "LAZY_SANDBOX_IMAGE must be one name"],
])("%o is refused by name", (env, message) => {
  expect(() => readDriverChoice(env, "linux")).toThrow(message);
});

test("a missing engine is named, with the next step", async () => {
  vi.stubEnv("PATH", "/nowhere");
  expect(await findSandboxProblem({ driver: chooseDriver({ name: "podman" }) })).toMatch(
    /no `podman` on PATH.*Install Docker or Podman/s,
  );
});

test("running with no sandbox works, and is warned of", async () => {
  const warn = vi.fn();
  expect(await findSandboxProblem({ driver: chooseDriver({ name: "none" }), warn })).toBeNull();
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("NO SANDBOX"));
});
