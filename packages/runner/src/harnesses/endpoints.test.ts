// @module-tag long
import { type AgentBench, BENCH_KEY, startAgentBench } from "@lazy/testkit/agent-bench";
import { modelFronts } from "@lazy/testkit/model-fronts";
import { inOrder } from "@lazy/testkit/model-server";
import { afterAll, beforeAll, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const fronts = modelFronts(BENCH_KEY);
const bash = (command) => ({ calls: [{ name: "Bash", input: { command, description: "Run" } }] });

function connect(front, more) {
  bench.model.front = front;
  const key = { team: "default", key: BENCH_KEY, endpoint: `${bench.model.url}/v1/`, ...more };
  return bench.server.api.teams.setModelKey.mutate(key);
}

test("opencode completes a metered turn over Chat Completions, and reads neither key nor header", async () => {
  const secret = "secret-of-the-proxy-0123456789";
  await connect(fronts.chatOnly, { provider: "openai", headers: { "x-proxy": secret } });
  const task = await bench.start({
    agent: { harness: "acp", credential: "openai", model: "anthropic/claude-sonnet-5.6" },
    script: inOrder(
      bash("env"),
      { calls: [{ name: "mcp__lazy__lazy_final", input: {} }] },
      { text: "Done." },
    ),
  });
  const { turn } = await task.settled();
  expect(turn).toMatchObject({
    ending: "final",
    report: "Done.",
    usage: { models: ["anthropic/claude-sonnet-5.6"], requests: 3, estimated_requests: 0 },
  });
  expect(turn.usage.cost_usd).toBeGreaterThan(0);
  expect(turn.usage.cache_read_share).toBeGreaterThan(0.5);
  const sent = { path: "/v1/chat/completions", headers: { "x-proxy": secret } };
  expect(bench.model.requests).toMatchObject([sent, sent, sent]);
  const variables = bench.model.conversations[1].results[0].output;
  expect(variables).toContain("OPENAI_BASE_URL");
  for (const hidden of [secret, BENCH_KEY]) expect(variables).not.toContain(hidden);
});

test("opencode runs a model that only its endpoint knows", async () => {
  await connect(fronts.open, { provider: "openai", key: undefined });
  const agent = { harness: "acp", credential: "openai", model: "qwen3-coder:30b" };
  const { turn } = await (await bench.start({ agent, script: inOrder() })).settled();
  expect(turn).toMatchObject({ report: "Done.", usage: { models: ["qwen3-coder:30b"] } });
});

test("at an endpoint with no key and one model, Claude Code's subagents use that model", async () => {
  await connect(fronts.open, { key: undefined });
  const input = {
    description: "Look",
    prompt: "Look around",
    subagent_type: "general-purpose",
    model: "haiku",
  };
  const task = await bench.start({
    agent: { harness: "claude-code", model: "qwen3-coder:30b" },
    script: ({ model, prompt, results }) => {
      if (model !== "qwen3-coder:30b") return { status: 404, message: `model '${model}' not found` };
      if (prompt.includes("Look around")) return { text: "Found it." };
      return results.length ? { text: results[0].output } : { calls: [{ name: "Agent", input }] };
    },
  });
  expect((await task.settled()).turn.report).toContain("Found it.");
});

test("a turn says when its endpoint reports no usage, and fails when it answers with a web page", async () => {
  await connect(undefined, {});
  bench.model.front = fronts.noUsage;
  const ask = `fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST",
    body: '{"model":"claude-opus-5","messages":[{"role":"user","content":"Hi"}]}' })`;
  const agent = { harness: "command", credential: "anthropic", command: ["node", "-e", ask] };
  const task = await bench.start({ agent, script: inOrder() });
  const { usage } = (await task.settled()).turn;
  expect([usage.estimated_requests, usage.cost_usd > 0]).toEqual([1, true]);
  expect(JSON.stringify(await task.events())).toContain("did not report the tokens");

  bench.model.front = fronts.webPage;
  const paged = await bench.start({ agent: { harness: "claude-code" }, script: inOrder() });
  expect((await paged.settled()).turn).toMatchObject({
    ending: "failed",
    problem: expect.stringContaining("a web page (HTML) and status 200"),
  });
});
