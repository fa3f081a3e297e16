// A `command` agent. On a cluster it follows the driver's contract, and otherwise it commits one file.
// Its prompt's line `plan: {...}` says which children to create, or how long to work.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const { LAZY_MCP_URL, LAZY_TASK: me } = process.env;
const plan = JSON.parse(/^plan: (.*)$/m.exec(readFileSync(0, "utf8"))?.[1] ?? "{}");

async function call(name, input = {}) {
  const message = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: `lazy_${name}`, arguments: input },
  };
  const { result } = await (
    await fetch(LAZY_MCP_URL, { method: "POST", body: JSON.stringify(message) })
  ).json();
  if (result.isError) throw new Error(result.content[0].text);
  console.log(name);
  return result.structuredContent;
}

const tree = async () => (await call("list", { task_id: me })).tasks;

if (plan.children) {
  const known = (await tree()).map(({ code }) => code);
  for (const [code, own] of Object.entries(plan.children)) {
    const fields = {
      code,
      goal: `Do ${code}`,
      prompt: `plan: ${JSON.stringify(own)}`,
      type: own.children ? "cluster" : "task",
    };
    if (!known.includes(code)) await call("create", { ...fields, start: true });
  }
  const open = (await tree()).filter(({ status }) => status !== "complete");
  for (const { code, status } of open) if (status === "backlog") await call("start", { task_id: code });
  for (let pending = open.map(({ code }) => code); pending.length; ) {
    const waited = await call("wait", { task_ids: pending });
    const task_ids = waited.settled.flatMap(({ code, status }) => (status === "complete" ? [] : code));
    const verdicts = Object.fromEntries(task_ids.map((code) => [code, "Accept: it came back."]));
    const { refused = [] } = task_ids.length ? await call("accept", { task_ids, verdicts }) : {};
    if (refused.length) throw new Error(JSON.stringify(refused));
    pending = waited.pending;
  }
} else {
  for (let tenths = 0; tenths < 10 * (plan.seconds ?? 0); tenths++) {
    console.log("Working");
    await setTimeout(100);
  }
  writeFileSync(`${me}.txt`, `${me}\n`);
  execFileSync("sh", ["-c", `git add . && (git diff --cached --quiet || git commit -qm "Add ${me}")`]);
}
await call("final");
