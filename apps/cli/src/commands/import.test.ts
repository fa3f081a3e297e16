// @module-tag long
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lazyCommand } from "@lazy/testkit/lazy-command";
import { createProject } from "@lazy/testkit/projects";
import { startTestServer } from "@lazy/testkit/test-server";
import { afterAll, expect, test } from "vitest";

const server = await startTestServer({ control: false });
afterAll(() => server.close());
const { project } = await createProject(server);
const lazy = lazyCommand({
  LAZY_URL: server.url,
  LAZY_TOKEN: server.token,
  LAZY_PROJECT: project,
  XDG_STATE_HOME: server.scratch,
});

test("a spreadsheet's file is previewed, and imported once", async () => {
  const file = join(server.scratch, "plan.csv");
  const text = "\uFEFFWer;Was;Status\r\nAl;Fix \u001b]login;Offen\r\nBo;Café;Offen\r\nCy;Old;Done\r\n";
  writeFileSync(file, Buffer.from(text, "utf16le"));
  expect(await lazy(["import", "-f", file])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/plan\.csv does not make clear.*1 "Wer", 2 "Was", 3 "Status".*--column/s),
  });
  const command = ["import", "-f", file, "--column", "was", "--cluster", "Week"];
  const { stdout } = await lazy([...command, "--dry-run"]);
  expect(stdout).toMatch(/1 +new +Fix ␛\]login\n2 +new +Café\n3 +skip +Old\n/);
  expect(stdout).toContain("1 row skipped: 1 ticked or done.\n2 tasks would be created in one new cluster.");
  expect(JSON.parse((await lazy([...command, "--skip", "1", "--json"])).stdout)).toMatchObject({
    cluster: "week",
    created: [{ number: 2, code: "cafe", goal: "Café" }],
  });
  expect((await lazy([...command, "--skip", "1"])).stdout).toMatch(
    /3 +skipped +Old\n +↳ Its status is "Done".*Nothing is new/s,
  );
  expect(await lazy(["import", file])).toMatchObject({ code: 2, stderr: expect.stringContaining("with -f") });
  expect(await server.api.tasks.list.query({ project })).toHaveLength(2);
});

test("on a terminal, nothing is created until the preview is confirmed", async () => {
  const file = join(server.scratch, "week.md");
  writeFileSync(file, "- Asked first");
  const answer = async (input) => (await lazy(["import", "-f", file], { terminal: true, input })).stdout;
  expect(await answer("n\n")).toMatch(/1 task would be created.*Nothing was imported/s);
  expect(await answer("y\n")).toMatch(/1 task would be created.*Created 1 task in the backlog/s);
});

test("a piped list that is refused is kept", async () => {
  const input = "- Task\n".repeat(1001);
  const { error } = JSON.parse((await lazy(["import", "-f", "-", "--json"], { input })).stdout);
  expect(error.message).toContain("Standard input has 1,001 items, and the limit is 1,000.");
  expect(readFileSync(error.kept_in, "utf8")).toBe(input);
});
