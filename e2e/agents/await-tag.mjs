// Part of a `command` agent. It calls Lazy's tools until its own task has the tag `go`.
import { setTimeout } from "node:timers/promises";

const { LAZY_MCP_URL, LAZY_TASK } = process.env;
const params = { name: "lazy_show", arguments: { task_id: LAZY_TASK } };
const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });

console.log("Held");
for (;;) {
  const { result } = await (await fetch(LAZY_MCP_URL, { method: "POST", body })).json();
  if (result.isError) throw new Error(result.content[0].text);
  if (result.structuredContent.tags.includes("go")) break;
  await setTimeout(1500);
}
