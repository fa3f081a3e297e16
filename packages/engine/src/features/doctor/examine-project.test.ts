import { newProjectName } from "@lazy/testkit/projects";
import { createRepository } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { projects, settings } = server.api;

async function finding(name, files, toml = "") {
  const project = newProjectName();
  const origin = await createRepository(server.scratch, { "a.txt": "a", ...files });
  await projects.create.mutate({ project, origin });
  await settings.save.mutate({ project, toml });
  const { checks } = await projects.doctor.query({ project });
  const { status, message } = checks.find((check) => check.name === name);
  return `${status}: ${message}`;
}

test("the doctor speaks of the settings that a project has, the Configuration among them", async () => {
  expect(await finding("Settings", {})).toBe("ok: The project has none of its own, so the defaults count.");
  expect(await finding("Settings", {}, "[agent]")).toBe("ok: Nothing is wrong with the Configuration.");
  expect(await finding("Settings", {}, '[automation]\naccept-check = "a"')).toMatch(
    /^warning: Configuration, line 2: .*did you mean accept_check/,
  );
});

test("the doctor lists the tools that are asked for, and each pin that is ignored", async () => {
  expect(await finding("Tools", {})).toBe("ok: No version file or automation.tools asks for any.");
  const files = { ".nvmrc": "22", ".config/mise.toml": "[tools]\npython = 3.10" };
  expect(await finding("Tools", files)).toMatch(
    /^warning: The project asks for node 22 \(.nvmrc\). .config\/mise.toml gives the version of python/,
  );
  expect(await finding("Tools", files, 'automation.tools.python = "3.12"')).toBe(
    "ok: The project asks for python 3.12 (automation.tools), node 22 (.nvmrc).",
  );
});

test("the doctor says which files an install would see", async () => {
  const toml = '[automation]\ninstall = "npm ci"\ninstall_inputs = ["*.tgz"]';
  expect(await finding("Install", { "package.json": "{}", "vendor/a.tgz": "" }, toml)).toBe(
    "ok: automation.install sees package.json, vendor/a.tgz.",
  );
  expect(await finding("Install", {}, toml)).toMatch(/^warning: automation.install sees no file/);
});
