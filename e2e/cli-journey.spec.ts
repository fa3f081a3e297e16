import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { apiClient } from "@lazy/testkit/api-client";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { git } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { install, test } from "./shared-install";

const KEY = "dummy-key-for-the-cli-journey";
const PROMPT = "Write the greeting into greeting.txt.";
const FEEDBACK = "Greet the whole world instead.";

const turn = (greeting: string) => [
  {
    text: `Writing "${greeting}".`,
    calls: [{ name: "Bash", input: { command: `echo "${greeting}" > greeting.txt` } }],
  },
  {
    calls: [{ name: "Bash", input: { command: `git add greeting.txt && git commit -m "Say ${greeting}"` } }],
  },
  { calls: [{ name: "mcp__lazy__lazy_final", input: {} }] },
  { text: `It says ${greeting}.` },
];

let scratch: string;
let model: ModelServer;
let release: () => void;

test.beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-cli-"));
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  model = await startModelServer({
    key: KEY,
    script: async ({ prompt, results }) => {
      if (results.length > 0) await released;
      return turn(prompt.includes(FEEDBACK) ? "Hello, world" : "Hello")[results.length];
    },
  });
});

test.afterAll(async () => {
  await model?.close();
  rmSync(scratch, { recursive: true, force: true });
});

test("from the CLI, a task goes from a goal to one accepted commit, through Claude Code and a round of feedback", async () => {
  const env = { LAZY_PROJECT: "default/by-cli" };
  const lazy = async (...args: string[]) => {
    const { code, stdout, stderr } = await install.lazy(args, { env });
    expect(code, `lazy ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  };
  const json = async (...args: string[]) => JSON.parse(await lazy(...args, "--json"));
  const origin = join(scratch, "origin");
  await git(scratch, "clone", ROOT, origin);
  await git(origin, "checkout", "-B", "trunk");
  await git(origin, "remote", "remove", "origin");
  const before = await git(origin, "rev-parse", "trunk");
  const api = apiClient(install.url, install.token);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });

  await lazy("project", "create", env.LAZY_PROJECT, "--origin", origin);
  await api.settings.save.mutate({ project: env.LAZY_PROJECT, toml: 'review.mode = "off"' });
  await lazy("create", "--goal", "Add a greeting", "--prompt", PROMPT, "--code", "greet");
  await lazy("start", "greet");

  const watching = install.lazy(["watch", "greet"], { env });
  await expect.poll(() => watching.soFar().stdout).toContain('echo "Hello" > greeting.txt');
  expect(await json("list")).toMatchObject([{ code: "greet", status: "working" }]);
  release();
  expect(await watching).toMatchObject({ code: 0, stdout: expect.stringContaining("It says Hello.") });
  expect(await lazy("diff", "greet")).toContain("\n+Hello\n");

  await lazy("unblock", "greet", "-m", FEEDBACK);
  await lazy("wait", "greet");
  const resumed = model.conversations.find(({ prompt }) => prompt.includes(FEEDBACK));
  expect(resumed.prompts[0]).toContain(PROMPT);
  expect(resumed.called).toEqual(["Bash", "Bash", "mcp__lazy__lazy_final"]);
  const task = await json("show", "greet");
  expect(task).toMatchObject({
    status: "blocked",
    branch: "lazy/greet",
    commits: [{ message: "Say Hello" }, { message: "Say Hello, world" }],
    turns: [
      {
        sequence: 1,
        actor: "human",
        owner: install.email,
        ending: "final",
        report: "It says Hello.",
        usage: { requests: 4 },
      },
      { sequence: 2, ending: "final", report: "It says Hello, world.", usage: { requests: 4 } },
    ],
  });

  await lazy("accept", "greet", "--head", task.head);
  expect(await git(origin, "log", "--format=%P|%ae|%s", `${before}..trunk`)).toBe(
    `${before}|${install.email}|Add a greeting`,
  );
  expect(await git(origin, "diff", "--name-status", before, "trunk")).toBe("A\tgreeting.txt");
  expect(await git(origin, "show", "trunk:greeting.txt")).toBe("Hello, world");
  expect(await json("list", "--all")).toMatchObject([{ code: "greet", status: "complete" }]);
});
