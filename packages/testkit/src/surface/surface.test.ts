import { readFileSync } from "node:fs";
import { ERROR_CODES } from "@lazy/core/errors";
import { catalogue } from "@lazy/core/settings/catalogue";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { ALL_CODES, exitCodeOf } from "../../../../apps/cli/src/failure";
import { loadProgram } from "../../../../apps/cli/src/program";
import { TOOLS } from "../../../api/src/mcp/handler";
import { appRouter } from "../../../api/src/router";
import { refusalOf } from "../api-client";
import { startGithubBench } from "../github/bench";
import { finishedTask, startByHand } from "../hand-runner";
import { mcpClient } from "../mcp-client";
import { acceptTask, createProject } from "../projects";
import { reviewedTask } from "../reviewed-task";
import { startTestServer } from "../test-server";

// What outside programs rely on, a line for each part. `-u` adds lines to the record, and never takes one out.

function* commandLines(command, name = "lazy") {
  yield name;
  const needed = command.registeredArguments.filter(({ required }) => required);
  yield `${name} needs ${needed.length} arguments`;
  for (const [at, { variadic }] of command.registeredArguments.entries())
    yield `${name} takes argument ${at + 1}${variadic ? " and more" : ""}`;
  for (const { short, long, argChoices = [] } of command.options) {
    for (const flag of [short, long].filter(Boolean)) yield `${name} ${flag}`;
    for (const choice of argChoices) yield `${name} ${long}=${choice}`;
  }
  for (const inner of command.commands) yield* commandLines(inner, `${name} ${inner.name()}`);
}

/** A field that could be left out must stay so, and a call must need no new one. */
function* inputLines(name, schema) {
  const { properties = {}, required = [] } = schema
    ? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })
    : {};
  yield `${name} needs only (${required.toSorted().join(" ")})`;
  for (const [field, type] of Object.entries(properties)) {
    yield `${name} takes ${field}`;
    for (const value of [type, ...(type.anyOf ?? [])].flatMap((one) => one.enum ?? []))
      yield `${name} takes ${field}=${value}`;
  }
}

function* keyLines(name, value) {
  if (Array.isArray(value)) for (const entry of value) yield* keyLines(`${name}[]`, entry);
  else if (value && typeof value === "object")
    for (const [key, inner] of Object.entries(value))
      yield* [`${name}.${key}`, ...keyLines(`${name}.${key}`, inner)];
}

const EVENTS = [
  { type: "tool_call", id: "1", name: "Bash", summary: "ls", input: "{}" },
  { type: "tool_result", id: "1", output: "", is_error: false },
  { type: "output", stream: "stdout", text: "Printed" },
  { type: "notice", level: "info", text: "Noted" },
];

async function submitted() {
  const bench = await startGithubBench();
  onTestFinished(bench.server.close);
  return (await bench.submitted()).show();
}

/** Answers have no schema, so they are read off a cluster that has some of everything. */
async function answers() {
  const server = await startTestServer();
  onTestFinished(server.close);
  const { api } = server;
  const { project } = await createProject(server);
  const { name, run } = await startByHand(server, project, { type: "cluster" });
  await run.tools.call("lazy_raise", { title: "Which?", blocking: false });
  const child = await finishedTask(server, project, { "a.txt": "a" }, { parent: name.task });
  const asker = await startByHand(server, project, { parent: name.task });
  await asker.run.tools.call("lazy_raise", { title: "How?", explanation: "Unsure", blocking: true });
  await asker.run.write({ "loose.txt": "l" });
  while (await asker.run.finish());
  const waited = await run.tools.call("lazy_wait", { task_ids: [child.task, asker.name.task] });
  const accept = await acceptTask(server, child);
  const reviewed = await reviewedTask(server, project);
  const refused = await refusalOf(acceptTask(server, reviewed));
  const inReview = await api.tasks.show.query(reviewed);
  await api.tasks.pair.mutate(reviewed);
  await startByHand(server, project, { parent: name.task });
  await run.runner.append.mutate({ lease: run.lease, from: 0, events: EVENTS });
  await api.tasks.comment.mutate({ ...name, message: "A note" });
  await api.tasks.journal.mutate({ ...name, message: "An entry" });
  const builder = mcpClient(server.url, server.token);
  return {
    accept,
    lazy_wait: waited,
    lazy_agents: await builder.call("lazy_agents", {}),
    error: await builder.call("lazy_show", { task_id: "absent" }),
    refused,
    show: await api.tasks.show.query(name),
    shown: [
      inReview,
      await api.tasks.show.query(reviewed),
      await api.tasks.show.query(child),
      await submitted(),
    ],
    transcript: await api.tasks.transcript.query(name),
    list: await api.tasks.list.query({ project }),
    changes: await api.tasks.changes.query(name),
    project: await api.projects.get.query({ project }),
    doctor: await api.projects.doctor.query({ project }),
  };
}

test("no command, flag, procedure, tool, setting or JSON key that has been recorded is gone (after adding one, run vitest with -u)", async () => {
  const now = new Set([
    ...commandLines(await loadProgram()),
    ...Object.entries(appRouter._def.procedures).flatMap(([path, { _def }]) => [
      ...inputLines(`${_def.type} ${path}`, _def.inputs[0]),
    ]),
    ...TOOLS.flatMap(({ name, input, offeredTo }) => [
      ...inputLines(`tool ${name}`, input),
      ...offeredTo.map((who) => `tool ${name} for ${who}`),
    ]),
    ...catalogue(["NAME"], ["NAME"]).map(({ path }) => `setting ${path.join(".")}`),
    ...Object.entries(ERROR_CODES).map(([code, { status }]) => `error ${code} ${status}`),
    ...ALL_CODES.map((code) => `exit ${exitCodeOf(code)} for ${code}`),
    ...keyLines("json", await answers()),
  ]);
  const recorded = readFileSync(new URL("surface.txt", import.meta.url), "utf8")
    .split("\n")
    .filter(Boolean);
  expect(recorded.filter((line) => !now.has(line))).toEqual([]);
  await expect(`${[...now].sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
