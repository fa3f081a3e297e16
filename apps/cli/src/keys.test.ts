// @module-tag long
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startByHand } from "@lazy/testkit/hand-runner";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { modelFronts, WORKSPACE_ID } from "@lazy/testkit/model-fronts";
import { startModelServer } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const KEY = "sk-dummy-0123456789-abcd";
const server = await startTestServer();
const model = await startModelServer({ key: KEY });
afterAll(() => Promise.all([server.close(), model.close()]));
const { PATH } = process.env;
const lazy = lazyCommand({ PATH, HOME: server.scratch, LAZY_URL: server.url, LAZY_TOKEN: server.token });
const fronts = modelFronts(KEY);

test("keys are set, listed and removed, and no secret is printed", async () => {
  const file = join(server.scratch, "headers.txt");
  writeFileSync(file, `\uFEFFanthropic-workspace-id: ${WORKSPACE_ID}\r\n`);
  const place = ["--team", "default", "--endpoint", model.url];
  model.front = fronts.needsWorkspace;
  const set = await lazy(["key", "set", "anthropic", ...place, "--headers-file", file], {
    input: `${KEY}\r\n`,
  });
  expect(set).toMatchObject({ code: 0, stdout: expect.stringContaining("The key works") });
  model.front = fronts.open;
  const open = await lazy(["key", "set", "openai", ...place, "--no-key", "--price", "0", "--json"]);
  expect(JSON.parse(open.stdout)).toMatchObject({ auth: "none", price: { input: 0, output: 0 } });
  const again = (...more) => lazy(["key", "set", "openai", ...place, "--no-key", ...more]);
  expect((await again()).stdout).toMatch(/input \$0, .*\nThe endpoint keeps its price/);
  expect(JSON.parse((await again("--price", "list", "--json")).stdout).price).toBeNull();

  await lazy(["key", "remove", "openai", "--team", "default"]);
  const { stdout } = await lazy(["key", "list", "--team", "default"]);
  expect(stdout).toMatch(/CONNECTION\nanthropic +…abcd .*with anthropic-workspace-id\n$/);
  for (const secret of [KEY, WORKSPACE_ID]) expect(set.stdout + stdout).not.toContain(secret);
  expect((await lazy(["key", "set", "anthropic"], { input: KEY })).stderr).toContain("Say whose key it is");
});

test("usage shows the share of input from the cache, and marks an estimate", async () => {
  const { project } = await createProject(server);
  const { run, name } = await startByHand(server, project);
  const tokens = { input_tokens: 1e5, output_tokens: 1e5, cache_read_tokens: 8e5, cache_write_tokens: 1e5 };
  const usage = [{ model: "claude-sonnet-5-6", requests: 2, estimated_requests: 1, ...tokens }];
  while (await run.next(undefined, { usage }));

  expect((await lazy(["show", name.task])).stdout).toContain(
    "(estimated), ~$1.53, 80% of input from the cache",
  );
  const figures = { cost_usd: 1.53, cache_read_share: 0.8, estimated_requests: 1 };
  expect(JSON.parse((await lazy(["show", name.task, "--json"])).stdout).usage).toMatchObject(figures);
  expect((await lazy(["usage"])).stdout).toMatch(/Total +1,100,000 +80% +~\$1\.53\nThe tokens of 1 request/);
  expect(JSON.parse((await lazy(["usage", "--team", "default", "--json"])).stdout).total).toMatchObject(
    figures,
  );
});
