// @module-tag long

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageProgram, ROOT } from "@lazy/infra/paths";
import { CI_JOB_PROGRAMS } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { finishedTask, takeTurn } from "@lazy/testkit/hand-runner";
import { createProject } from "@lazy/testkit/projects";
import { git } from "@lazy/testkit/repositories";
import { startTestServer } from "@lazy/testkit/test-server";
import Ajv from "ajv/dist/2020";
import { generateApi } from "swagger-typescript-api";
import { afterAll, expect, test } from "vitest";

await ensurePrograms(CI_JOB_PROGRAMS);
const server = await startTestServer();
afterAll(() => server.close());
const { project, origin } = await createProject(server);
const { token } = await server.api.tokens.create.mutate({
  name: "ci",
  scope: "steer",
  only: project,
  expires: "1h",
});
const document = await (await fetch(`${server.url}/api/openapi.json`)).json();
const run = promisify(execFile);

/** Plays the agent of the next task that is started. */
async function work(files, { isFinal = true } = {}) {
  await expect.poll(() => server.engine.db.run.count({ where: { state: "queued" } })).toBe(1);
  const { run } = await takeTurn(server);
  await run.commit(files);
  if (isFinal) await run.tools.call("lazy_final", {});
  while (await run.finish());
}

const PROGRAM = `
import { Api } from "./lazy";

export async function land(project: string, token: string): Promise<string | null> {
  const { api } = new Api({ securityWorker: () => ({ headers: { Authorization: "Bearer " + token } }) });
  const task = (await api.tasksCreate({ project, goal: "Paint it" })).data.result.data.code;
  await api.tasksStart({ project, task });
  while ((await api.tasksWait({ project, tasks: [task] })).data.result.data.timed_out);
  if ((await api.tasksShow({ project, task })).data.result.data.ending !== "final") return null;
  const { id } = (await api.tasksAccept({ project, task })).data.result.data;
  for (;;) {
    const { state, commit } = (await api.tasksAwaitAccept({ project, task, accept_id: id })).data.result.data;
    if (state === "landed") return commit;
  }
}

export async function mistakes({ api }: Api<unknown>): Promise<void> {
  // @ts-expect-error A task needs a goal.
  const { data } = await api.tasksCreate({ project: "acme/shop" });
  // @ts-expect-error There is no such status.
  data.result.data.status === "done";
}`;

test("a client that an outside tool generates from the document takes a task from create to accept", async () => {
  const { scratch } = server;
  await generateApi({
    url: `${server.url}/api/openapi.json`,
    output: scratch,
    fileName: "lazy.ts",
    silent: true,
  });
  writeFileSync(join(scratch, "program.ts"), PROGRAM);
  const check = [packageProgram("tsc"), "--strict", "--noEmit", "program.ts"];
  const checked = await run(process.execPath, check, { cwd: scratch }).catch((error) => error);
  expect([checked.stdout, checked.code]).toEqual(["", undefined]);

  const { land } = await import(join(scratch, "program.ts"));
  const [commit] = await Promise.all([land(project, token), work({ "wall.txt": "blue" })]);
  expect(await git(origin, "rev-parse", "main")).toBe(commit);
  expect(await git(origin, "show", "main:wall.txt")).toBe("blue");
});

const SCRIPT = join(server.scratch, "job.sh");
writeFileSync(SCRIPT, /```bash\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/api.md"), "utf8"))[1]);

function job(variables) {
  const env = {
    PATH: process.env.PATH,
    LAZY_URL: server.url,
    LAZY_PROJECT: project,
    LAZY_TOKEN: token,
    ...variables,
  };
  return run("bash", [SCRIPT], { env }).catch((error) => error);
}

test("the manual's CI job lands a task, and makes no second one when it is run again", async () => {
  const variables = { GOAL: 'Say "hi" to $HOME', JOB_ID: "41" };
  const [first] = await Promise.all([job(variables), work({ "hi.txt": "hi" })]);
  expect(first).toEqual({ stdout: expect.stringContaining("say-hi-to-home has landed."), stderr: "" });
  expect(await git(origin, "show", "main:hi.txt")).toBe("hi");
  expect(await job(variables)).toEqual(first);
  expect(await job({ ...variables, GOAL: "Something else" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("An earlier request with this idempotency key"),
  });
  const tasks = await server.api.tasks.list.query({ project, all: true });
  expect(tasks.filter(({ goal }) => goal === variables.GOAL)).toHaveLength(1);
});

test("the manual's CI job fails with the cause if the token cannot steer, or the agent does not finish", async () => {
  const reader = await server.api.tokens.create.mutate({ name: "reader", scope: "read" });
  expect(await job({ GOAL: "Try", JOB_ID: "42", LAZY_TOKEN: reader.token })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("needs a token with the scope steer"),
  });
  const [ended] = await Promise.all([
    job({ GOAL: "Try", JOB_ID: "42" }),
    work({ "half.txt": "h" }, { isFinal: false }),
  ]);
  expect(ended).toMatchObject({ code: 1, stderr: "try needs a person: its turn ended as undeclared.\n" });
});

test("answers and errors fit their schemas in the document", async () => {
  const { task } = await finishedTask(server, project, { "a.txt": "a" });
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(document, "lazy");
  const given = {
    project,
    task,
    tasks: [task],
    team: "default",
    query: "work",
    toml: "",
    turn: 1,
    name: "none",
  };
  const fitting = { 200: [], default: [] };
  for (const [path, { post }] of Object.entries(document.paths)) {
    const response =
      post &&
      // Only a query answers a GET.
      (await fetch(`${server.url}${path}?input=${encodeURIComponent(JSON.stringify(given))}`, {
        headers: { authorization: `Bearer ${server.token}` },
      }));
    if (!response) continue;
    const place = response.ok
      ? `paths/${path.replaceAll("/", "~1")}/post/responses/200`
      : "components/responses/Failure";
    const fits = ajv.getSchema(`lazy#/${place}/content/application~1json/schema`);
    expect(fits(await response.json()) ? [] : fits.errors, path).toEqual([]);
    fitting[response.ok ? 200 : "default"].push(path);
  }
  expect(fitting[200].length).toBeGreaterThan(45);
  expect(fitting.default.length).toBeGreaterThan(45);
});

test("a file goes up and comes down by the paths that the document gives", async () => {
  const pathOf = (id) =>
    Object.keys(document.paths).find((path) => Object.values(document.paths[path])[0].operationId === id);
  const headers = { authorization: `Bearer ${token}` };
  const address = `${server.url}${pathOf("files.upload")}?project=${project}&name=brief.txt`;
  const { id, name } = await (await fetch(address, { method: "PUT", headers, body: "Blue" })).json();
  const path = pathOf("files.attachment").replace("{id}", id).replace("{name}", name);
  expect(await (await fetch(server.url + path, { headers })).text()).toBe("Blue");
});
