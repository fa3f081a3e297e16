// Runs in the web container, so it imports only Node's modules. Every call goes through the proxy, over TLS.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const { LAZY_PUBLIC_URL, LAZY_ADMIN_TOKEN } = process.env;
const headers = { authorization: `Bearer ${LAZY_ADMIN_TOKEN}`, "content-type": "application/json" };

async function call(path, init) {
  const response = await fetch(new URL(path, LAZY_PUBLIC_URL), { headers, ...init });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response;
}
const dataOf = async (response) => (await (await response).json()).result.data;
const query = (name, input) =>
  dataOf(call(`/api/trpc/${name}?${new URLSearchParams({ input: JSON.stringify(input) })}`));
const mutate = (name, input) =>
  dataOf(call(`/api/trpc/${name}`, { method: "POST", body: JSON.stringify(input) }));

async function untilShown(name, isDone) {
  for (const deadline = Date.now() + 15 * 60_000; ; await sleep(1000)) {
    const task = await query("tasks.show", name);
    if (isDone(task)) return task;
    assert(Date.now() < deadline, `The task is still ${task.status}.`);
  }
}

await call("/api/health");
if (process.argv[2] === "restored") {
  const task = await query("tasks.show", { project: "default/sample", task: "first-feedback" });
  assert.equal(task.last_accept.state, "landed");
  await call(task.evidence.files[0].url);
  console.log("The restored install has the accepted task and its files.");
} else {
  const page = await (await call("/")).text();
  await call(/src="(\/_next\/static\/[^"]+)"/.exec(page)[1]);

  const name = await mutate("projects.createSample", { team: "default" });
  const { turns, children, evidence } = await untilShown(name, ({ status }) => status !== "working");
  assert.equal(turns.at(-1).ending, "final", JSON.stringify(turns.at(-1)));
  const picture = evidence.files.find(({ kind }) => kind === "image");
  assert(picture, "The agent attached no screenshot.");
  assert.match(await (await call(picture.url)).text(), /^.PNG/);

  await mutate("tasks.accept", name);
  const { last_accept } = await untilShown(name, (task) => task.last_accept.state !== "landing");
  assert.equal(last_accept.state, "landed", JSON.stringify(last_accept.reasons));
  console.log(`${name.task} and its ${children.length} subtasks landed as ${last_accept.commit}.`);
}
