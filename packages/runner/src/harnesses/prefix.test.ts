// @module-tag long
import { type AgentBench, startAgentBench } from "@lazy/testkit/agent-bench";
import { longConversation, longConversationScript } from "@lazy/testkit/long-conversation";
import { inOrder } from "@lazy/testkit/model-server";
import { modelCalls, prefixChanges } from "@lazy/testkit/prefix-changes";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const AGENTS = [
  {
    agent: { harness: "claude-code" },
    tools: "Agent Bash Edit NotebookEdit Read Skill Write",
  },
  {
    agent: { harness: "codex" },
    tools: "exec wait send_message_to_user_async",
    // What a script of `exec` can call.
    nested:
      "apply_patch exec_command list_mcp_resource_templates list_mcp_resources read_mcp_resource view_image write_stdin clock__curr_time",
  },
  {
    agent: { harness: "acp", command: ["opencode", "acp"] },
    tools: "bash edit glob grep read skill task todowrite webfetch write",
  },
];

describe.each(AGENTS)(
  "$agent.harness, through a review, an ask, a sync and feedback on another runner",
  (given) => {
    let task: Awaited<ReturnType<typeof longConversation>>;
    beforeAll(async () => {
      for (const list of [bench.model.requests, bench.model.conversations]) list.length = 0;
      bench.now.script = longConversationScript;
      task = await longConversation(bench.server, given.agent, bench.changeRunner);
    }, 240_000);

    test("extends each request by the next, and rewrites nothing", () => {
      expect(task.turns.map(({ kind, ending }) => `${kind} ${ending}`)).toEqual([
        "work final",
        "ask undeclared",
        "sync undeclared",
        "work final",
      ]);
      expect(task.reviews.map(({ verdict }) => verdict)).toEqual(["clean", "clean"]);
      expect(modelCalls(bench.model.requests)).toHaveLength(14);
      expect(prefixChanges(bench.model.requests)).toEqual([]);
    });

    test("is refused a tool that the ask may not use, and hears of the new check with its feedback", () => {
      const { conversations } = bench.model;
      const inAsk = conversations.findLast(({ prompt }) => prompt.includes("## A question"));
      expect(inAsk.results[0].output).toContain("You may not use lazy_final now");
      const told = conversations.at(-1).prompts.filter((prompt) => prompt.includes("test -s both.txt"));
      expect(told).toEqual([expect.stringContaining("Once more")]);
    });

    test("has only the listed tools of its own", () => {
      const own = bench.model.conversations[0].tools.filter((name) => !name.includes("lazy_"));
      expect(own.join(" ")).toBe(given.tools);
      const nested = modelCalls(bench.model.requests)[0].body.match(/(?<=### `)\w+/g) ?? [];
      expect(nested.join(" ")).toBe(given.nested ?? "");
    });
  },
);

test("a changed LAZY.md, and a self-review at another effort, are seen to change the prefix", async () => {
  const edit = { name: "Bash", input: { command: "echo Rule > LAZY.md; git add .; git commit -qm Rule" } };
  const task = await bench.start(
    { agent: { harness: "claude-code" }, script: inOrder({ calls: [edit] }) },
    { files: { "both.txt": "", "CLAUDE.md": "" } },
  );
  await task.settled();
  const toml = 'agents.tested.harness = "claude-code"\nreview.review_effort = "low"';
  await bench.server.api.settings.save.mutate({ project: task.ref.project, toml });
  bench.now.script = longConversationScript;
  await task.unblock();
  expect(prefixChanges(bench.model.requests)).toEqual(["request 3: system", "request 6: effort"]);
});
