import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readImageName } from "../image-name";
import { chooseDriver } from "./choose";

/** Only the command line: the contract suite runs it, where there is an engine. */
async function commandLine(choice, spec) {
  const folder = mkdtempSync(join(tmpdir(), "lazy-engine-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  symlinkSync("/bin/sh", join(folder, choice.name));
  for (const name of ["PATH", "TMPDIR"]) vi.stubEnv(name, folder);
  return (await chooseDriver(choice).launch({ id: randomUUID(), mounts: [], ...spec }, "")).argv;
}

test("an engine is asked for the limits, the runtime and the project's image", async () => {
  const choice = { name: "docker", image: "ours", runtime: "runsc" };
  const argv = await commandLine(choice, { memoryBytes: 2 ** 30, cpus: 0.5, image: "python:3" });
  expect(argv).toEqual(
    expect.arrayContaining(["--memory=1073741824", "--cpus=0.5", "--runtime=runsc", "--network=none"]),
  );
  expect(argv[argv.indexOf("--") + 1]).toBe("docker.io/library/python:3");
});

test("the default image is never pulled, since any server on the machine could offer one by its name", async () => {
  expect(await commandLine({ name: "podman" }, {})).toEqual(
    expect.arrayContaining(["--pull=never", "localhost/lazy-sandbox"]),
  );
});

test.each([
  ["node", "docker.io/library/node"],
  ["team/tools:1.2", "docker.io/team/tools:1.2"],
  ["registry.example.test:5000/a/b", "registry.example.test:5000/a/b"],
  ["--privileged", undefined],
  ["oci:/srv/image", undefined],
  ["Upper/Case", undefined],
  ["a".repeat(401), undefined],
])("the image %.40s is read as %s", (text, fullName) => {
  expect(readImageName(text)?.fullName).toBe(fullName);
});
