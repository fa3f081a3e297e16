// @module-tag long
import { type AgentBench, type Case, startAgentBench } from "@lazy/testkit/agent-bench";
import { type SmallAgent, smallAcpAgent } from "@lazy/testkit/small-acp-agent";
import { afterAll, beforeAll, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const small = (how: SmallAgent, agent: Partial<Case["agent"]> = {}): Case => ({
  agent: { harness: "acp", command: smallAcpAgent(how), ...agent },
  script: () => ({}),
  systemPrompt: "The only rule.",
});
const heardIn = ({ turn }: { turn: { report: string | null } }) => JSON.parse(turn.report ?? "");
const select = (category: string, options: object[]) => ({
  type: "select",
  id: `the-${category}`,
  name: category,
  category,
  currentValue: "",
  options,
});
const configOptions = [
  select("model", [{ group: "g", name: "g", options: [{ name: "Big", value: "maker/big" }] }]),
  select("thought_level", [{ name: "High", value: "high" }]),
];

test("an agent gets the profile's model and effort, any permission, and Lazy's tools on stdio", async () => {
  const task = await bench.start(small({ configOptions, callsTool: true }, { model: "big", effort: "high" }));
  const settled = await task.settled();
  expect(settled.turn.ending).toBe("final");
  expect(heardIn(settled).slice(2)).toMatchObject([
    { configId: "the-model", value: "maker/big" },
    { configId: "the-thought_level", value: "high" },
    { method: "session/prompt" },
    { outcome: { optionId: "allow_once" } },
    { id: 1, result: { content: [{ type: "text" }] } },
  ]);
});

test("a loaded session is not told unchanged instructions again, and its replay stays out of the transcript", async () => {
  const task = await bench.start(small({ capabilities: { loadSession: true } }));
  expect(heardIn(await task.settled())[2].prompt[0].text).toContain("The only rule.");
  const [, load, { prompt }] = heardIn(await task.unblock());
  expect(load).toMatchObject({ method: "session/load", sessionId: "any text/at all" });
  expect(prompt[0].text).toContain("unchanged");
  expect(JSON.stringify(await task.events())).not.toContain("Replayed.");
});

test("a very long AGENTS.md is cut between characters, with a pointer to the rest", async () => {
  const task = await bench.start(small({}), { files: { "AGENTS.md": "語".repeat(30_000) } });
  const { text } = heardIn(await task.settled())[2].prompt[0];
  expect(text).toContain(`\n${"語".repeat(21_845)}\n\n[Cut here. Read the rest in AGENTS.md.]`);
});

test.each<[string, SmallAgent]>([
  ["cannot load sessions", {}],
  [
    "does not know the session",
    { capabilities: { loadSession: true }, errors: { "session/load": { code: -32002, message: "Gone" } } },
  ],
])("an agent that %s begins a new one that knows the task", async (_, how) => {
  const task = await bench.start(small(how));
  await task.settled();
  const [, , { prompt }] = heardIn(await task.unblock("The second words"));
  expect(JSON.stringify(prompt)).toMatch(/The only rule.*The first words.*The second words/);
  expect(bench.outcomes.map(({ kind }) => kind)).toEqual(["completed", "conversation_lost", "completed"]);
});

test("updates become whole messages and calls, noise is harmless, and an agent that lingers is ended", async () => {
  const chunk = (sessionUpdate: string, text: string) => ({ sessionUpdate, content: { type: "text", text } });
  const call = { toolCallId: "c", title: "Read a.txt", kind: "read", rawInput: { path: "a.txt" } };
  const updates = [
    "Starting up",
    chunk("agent_thought_chunk", "Hm"),
    chunk("agent_message_chunk", "Let me "),
    { sessionUpdate: "from_the_future" },
    chunk("agent_message_chunk", "look."),
    { sessionUpdate: "tool_call", ...call },
    { sessionUpdate: "tool_call_update", toolCallId: "c", status: "failed", rawOutput: "No file" },
  ];
  const task = await bench.start(small({ updates, lingers: true }));
  expect((await task.settled()).turn.ending).toBe("undeclared");
  expect(await task.events()).toMatchObject([
    { type: "output", text: "Starting up\n" },
    { type: "thinking", text: "Hm" },
    { type: "text", text: "Let me look." },
    { type: "tool_call", id: "c", name: "read", summary: "Read a.txt" },
    { type: "tool_result", id: "c", output: "No file", is_error: true },
    { type: "text" },
  ]);
});

test.each([".opencode/plugins/own.js", "opencode.json"])(
  "opencode is not started on an untrusted repository with plugins in %s",
  async (path) => {
    const files = { [path]: '{ "plugin": ["own"] }' };
    const task = await bench.start(small({}, { command: ["opencode", "acp"] }), { files });
    expect((await task.settled()).turn).toMatchObject({
      ending: "failed",
      problem: expect.stringMatching(`${path}.*sandbox.trust_repo_agent_config`),
    });
  },
);

test.each<[string, Case, object, string]>([
  [
    "a model that it does not offer",
    small({ configOptions }, { model: "huge" }),
    { cause: "unknown_model" },
    "maker/big",
  ],
  ["another version of the protocol", small({ version: 7 }), { cause: "missing_program" }, "version 7"],
  [
    "a wish for a sign-in",
    small({ errors: { "session/new": { code: -32000, message: "Log in" } } }),
    { cause: "bad_key" },
    "Log in",
  ],
  [
    "an error of the agent's",
    small({ errors: { "session/prompt": { code: -32603, message: "It broke" } } }),
    { kind: "crashed" },
    "It broke",
  ],
  [
    "a program that is no ACP agent",
    small({}, { command: ["sh", "-c", "echo Usage >&2; exit 2"] }),
    { kind: "crashed" },
    "code 2.\nUsage",
  ],
])("%s ends the turn with the reason", async (_, next, outcome, words) => {
  await (await bench.start(next)).settled();
  expect(bench.outcomes).toMatchObject([{ ...outcome, detail: expect.stringContaining(words) }]);
});
