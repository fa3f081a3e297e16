import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { BENCH_KEY, startAgentBench } from "@lazy/testkit/agent-bench";
import { refusalOf } from "@lazy/testkit/api-client";
import { inOrder } from "@lazy/testkit/model-server";
import { acceptTask, createProject } from "@lazy/testkit/projects";
import { storedRows } from "@lazy/testkit/stored-rows";
import { startTask, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { pino } from "pino";
import { afterAll, expect, test } from "vitest";

const SECRET = 'plant3d-"s3cret"-w1th-en0ugh-length-t0-be-wrapped-by-base64-0123456789';
const PRINT = 'echo "plain $DEPLOY_TOKEN"; echo "user:$DEPLOY_TOKEN" | base64; echo "in $REGION"';
/** Any twelve characters of the secret's own, or of its base64 as it is printed. */
const piecesOf = (text) => text.match(/[\w-]{12}/g);
const TRACES = [BENCH_KEY, ...piecesOf(SECRET), ...piecesOf(btoa(`user:${SECRET}`).slice(8, -4))];

const bench = await startAgentBench();
afterAll(() => bench.close());
const { server } = bench;
const { api } = server;
const logged = [];
const logger = pino({ level: "trace" }, { write: (line) => logged.push(line) });
server.engine.log = logger;
await bench.changeRunner({ logger });

async function plant(project) {
  await api.projects.setVariable.mutate({ project, name: "DEPLOY_TOKEN", value: `\uFEFF ${SECRET}\r\n` });
  await api.projects.setVariable.mutate({ project, name: "REGION", value: "north", is_secret: false });
  await api.projects.setModelKey.mutate({ project, key: BENCH_KEY, endpoint: bench.model.url });
}

async function expectNoTrace(task) {
  const { project } = task.ref;
  const archive = await fetch(`${server.url}/api/export?team=default`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  const places = {
    ...(await storedRows(server.engine)),
    logged,
    exported: String(gunzipSync(await archive.arrayBuffer())),
    answers: await Promise.all([
      task.show(),
      task.events(),
      ...["variables", "modelKeys", "doctor", "get"].map((name) => api.projects[name].query({ project })),
      ...["get", "audit"].map((name) => api.teams[name].query({ team: "default" })),
    ]),
    sentToTheModel: bench.model.requests.map(({ body }) => body),
  };
  expect(logged.length).toBeGreaterThan(1);
  for (const [place, content] of Object.entries(places)) {
    const text = JSON.stringify(content);
    expect(
      TRACES.filter((trace) => text.includes(trace)),
      place,
    ).toEqual([]);
  }
}

test("a secret that is printed, split, reported or sent to a tool is in no row, job, log, answer or export", async () => {
  const journal = toolCall("lazy_journal", { task_id: "leaky", message: "SECRET" }).replace(
    "process.argv[1]",
    'process.argv[1].replace(/"SECRET"/, JSON.stringify(process.env.DEPLOY_TOKEN))',
  );
  const slowly = 'printf %.20s "$DEPLOY_TOKEN"; sleep 0.3; echo "$DEPLOY_TOKEN" | cut -c21-';
  const hooks = `[automation]\nsetup = '${PRINT}'\naccept_check = '${PRINT}; false'`;
  const scripts = {
    "1.work": `${PRINT}; ${slowly}; ${journal}; printf %s "$DEPLOY_TOKEN" > ~/given; touch a; git add .; git commit -qm A`,
    "2.work": 'echo "failed with $DEPLOY_TOKEN" >&2; exit 1',
  };
  const { project } = await createProject(server, stepsAgent(scripts, hooks));
  await plant(project);
  const task = await startTask(server, project, { code: "leaky" });
  const first = await task.settled();
  expect(readFileSync(join(task.worktree(bench.runner.dir), "../home/given"), "utf8")).toBe(SECRET);
  expect(first).toMatchObject({
    journal: [{ content: "***" }],
    turn: { report: expect.stringMatching(/^plain \*\*\*\n.*\nin north\n\*\*\*\n/) },
  });
  expect(JSON.stringify(await refusalOf(acceptTask(server, task.ref)))).toContain("plain ***");
  expect((await task.unblock()).turn.problem).toContain("failed with ***");
  await expectNoTrace(task);
});

for (const harness of ["claude-code", "codex"])
  test(`${harness} has the secret and its model has not, and its masked conversation goes on elsewhere`, {
    tags: "long",
  }, async () => {
    const task = await bench.start({ agent: { harness }, script: inOrder() });
    await task.settled();
    await plant(task.ref.project);
    await bench.change({
      agent: { harness },
      script: inOrder({ calls: [{ name: "Bash", input: { command: PRINT } }] }),
    });
    await task.unblock();
    expect(bench.model.conversations.at(-1).results[0].output).toMatch(/plain \*\*\*.*in north/s);
    await bench.changeRunner({ logger });
    await task.unblock("Once more");
    expect(bench.model.conversations.at(-1).prompts).toHaveLength(3);
    await expectNoTrace(task);
  });

test("the largest environment that a project can have reaches its agent, and bad variables are refused", async () => {
  const { project } = await createProject(server, stepsAgent({ "1.work": "env | grep -c ^V_" }));
  const set = (name, value) => api.projects.setVariable.mutate({ project, name, value });
  for (const [name, value, fault] of [
    ["LAZY_TASK", SECRET, /sets this variable itself/],
    ["A=B", SECRET, /letters, digits/],
    ["SHORT", "1234", /8 characters or more/],
    ["BINARY", "0123\u00004567", /not text/],
    ["LONG", "x".repeat(8193), /limit is 8192/],
  ])
    expect((await refusalOf(set(name, value))).message).toMatch(fault);
  for (let at = 0; at < 100; at++) await set(`V_${at}`, `${at}-`.padEnd(8192, "abcdefg"));
  expect(await refusalOf(set("ONE_MORE", SECRET))).toMatchObject({ code: "over_limit" });
  expect((await (await startTask(server, project)).settled()).turn.report).toBe("100");
});
