import { type AgentBench, BENCH_KEY, startAgentBench } from "@lazy/testkit/agent-bench";
import { inOrder } from "@lazy/testkit/model-server";
import { afterAll, beforeAll, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

test("Codex asks for the profile's model and effort with the real key, and its edits show in the transcript", async () => {
  const patch = "*** Begin Patch\n*** Add File: hi.txt\n+hi\n*** End Patch";
  const commands = [`apply_patch <<'END'\n${patch}\nEND`, "git add . && git commit -qm 'Say hi' && exit 3"];
  const task = await bench.start({
    agent: { harness: "codex", model: "gpt-5.5", effort: "xhigh" },
    script: inOrder(...commands.map((command) => ({ calls: [{ name: "Bash", input: { command } }] }))),
  });
  expect((await task.settled()).turn.usage).toMatchObject({ models: ["gpt-5.5"], requests: 3 });
  const [{ path, headers, body }] = bench.model.requests;
  expect([path, headers.authorization]).toEqual(["/v1/responses", `Bearer ${BENCH_KEY}`]);
  expect(JSON.parse(body)).toMatchObject({ model: "gpt-5.5", reasoning: { effort: "xhigh" } });
  expect(bench.model.conversations[0].tools).toContain("mcp__lazy__lazy_final");
  expect(await task.events()).toMatchObject([
    { type: "tool_call", name: "apply_patch", summary: "hi.txt" },
    { type: "tool_result", is_error: false },
    { type: "tool_call", name: "shell", summary: commands[1] },
    { type: "tool_result", is_error: true },
    { type: "text", text: "Done." },
  ]);
});
