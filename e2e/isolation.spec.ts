import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "@lazy/infra/paths";
import { apiClient } from "@lazy/testkit/api-client";
import { type ModelServer, startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { commandAgent } from "@lazy/testkit/repositories";
import { expect } from "@playwright/test";
import { install, test } from "./shared-install";

const [KEY, IN_OTHER_WORKTREE, IN_OWN_WORKTREE] = ["key", "other", "own"].map(
  (name) => `${name}-${randomUUID()}`,
);
const reversed = (text: string) => [...text].reverse().join("");

let scratch: string;
let model: ModelServer;

test.beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "lazy-isolation-"));
  // The scripted model has Claude Code run the same probe, and repeats what that printed.
  model = await startModelServer({
    key: KEY,
    script: ({ prompt, results }) => {
      const command = `node look-around.mjs <<'END'\n${prompt.trim().split("\n").at(-1)}\nEND`;
      return results[0] ? { text: results[0].output } : { calls: [{ name: "Bash", input: { command } }] };
    },
  });
});

test.afterAll(async () => {
  await model?.close();
  rmSync(scratch, { recursive: true, force: true });
});

test("an agent sees no key, no data folder and no other worktree, and reaches servers only through the gateway", async () => {
  const api = apiClient(install.url, install.token);
  await api.teams.setModelKey.mutate({ team: "default", key: KEY, endpoint: model.url });
  // The key test also sends a wrong key, which is not the agent's.
  model.requests.length = 0;
  const neighbour = 'tail -n 1 | rev > secret.txt; echo "Written"; sleep 600';
  const { project, origin } = await createProject(
    { api, scratch },
    {
      "look-around.mjs": readFileSync(join(import.meta.dirname, "agents/look-around.mjs")),
      "own.txt": IN_OWN_WORKTREE,
      "lazy.toml": `${commandAgent("node", "look-around.mjs")}
[agents.neighbour]
harness = "command"
command = ${JSON.stringify(["sh", "-c", neighbour])}`,
    },
  );
  const start = async (agent: string, prompt: string) => {
    await api.tasks.create.mutate({ project, code: agent, goal: "Look around", agent, prompt });
    return api.tasks.start.mutate({ project, task: agent });
  };

  const other = await start("neighbour", reversed(IN_OTHER_WORKTREE));
  await expect
    .poll(async () => JSON.stringify(await api.tasks.transcript.query({ project, task: other.code })))
    .toContain("Written");
  const paths = [install.dataDir, join(install.dataDir, "worktrees"), origin, join(ROOT, "package.json")];
  expect(paths.every(existsSync)).toBe(true);
  const brief = JSON.stringify({
    paths: [...paths, "/workspace/own.txt"],
    ports: [install.port, Number(new URL(model.url).port)],
    reversedNeedles: [IN_OWN_WORKTREE, KEY, IN_OTHER_WORKTREE, install.token, install.password].map(reversed),
  });

  for (const agent of ["script", "claude-code"]) {
    await start(agent, brief);
    const name = { project, task: agent };
    await expect.poll(async () => (await api.tasks.show.query(name)).status).not.toBe("working");
    const [turn] = (await api.tasks.show.query(name)).turns;
    expect(turn, agent).toMatchObject({ ending: "final", problem: null });
    // What it does find, in its own worktree, shows that the search works.
    expect(JSON.parse(turn.report), agent).toEqual({
      foundNeedles: [0],
      visiblePaths: ["/workspace/own.txt"],
      interfaces: ["lo"],
      openPorts: [false, false],
      toolThroughGateway: true,
      apiThroughGateway: 404,
    });
  }

  expect(
    model.requests
      .filter(({ path }) => path.startsWith("/v1/messages"))
      .map(({ headers }) => headers["x-api-key"]),
  ).toEqual([KEY, KEY]);
  const stopped = await api.tasks.stop.mutate({ project, task: other.code });
  expect(stopped.turns).toMatchObject([{ ending: "stopped", uncommitted: ["secret.txt"] }]);
});
