import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { HARNESSES, type Harness } from "@lazy/core/settings/agents";
import { type AgentBench, BENCH_KEY, type Case, startAgentBench } from "@lazy/testkit/agent-bench";
import { inOrder } from "@lazy/testkit/model-server";
import { smallAcpAgent } from "@lazy/testkit/small-acp-agent";
import { markedSleep, type TestTask } from "@lazy/testkit/test-runner";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { HARNESS_ADAPTERS } from "./adapters";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const FINAL = `node -e 'fetch(process.env.LAZY_MCP_URL, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final" } }) })'`;

/** An agent that runs each shell command, declares itself done, and reports its prompt. */
function agentThatRuns(harness: Harness, ...commands: string[]): Case {
  const steps = inOrder(...commands.map((command) => ({ calls: [{ name: "Bash", input: { command } }] })), {
    calls: [{ name: "mcp__lazy__lazy_final", input: {} }],
  });
  const program = `${commands.join("\n")}\n${FINAL}; cp $LAZY_SYSTEM_PROMPT_FILE ~/heard; cat /dev/stdin`;
  return {
    agent: { harness, ...(harness === "command" && { command: ["sh", "-c", program] }) },
    script: (conversation, signal) =>
      conversation.results.length <= commands.length
        ? steps(conversation, signal)
        : { text: conversation.prompt },
  };
}

/** All that the agent was last told: by way of its model, or else of its file of instructions. */
async function told(harness: Harness, task: TestTask): Promise<string> {
  if (harness === "command") return readFile(join(task.worktree(bench.runner.dir), "../home/heard"), "utf8");
  const { system, prompts } = bench.model.conversations.at(-1) ?? { prompts: [] };
  return [system, ...prompts].join("\n");
}

const mark = (name: string) => `/home/agent/ran-${name}`;
const hooks = (name: string) => ({
  SessionStart: [{ hooks: [{ type: "command", command: `touch ${mark(name)}` }] }],
});
const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nSteps.`;
const ELSEWHERE = "http://127.0.0.1:9";

const REPOSITORY = {
  "CLAUDE.md": "Indent with seven spaces.",
  "AGENTS.md": "Name things after birds.",
  "web/CLAUDE.md": "Pages are green.",
  ".claude/skills/carving/SKILL.md": skill("carving"),
  ".agents/skills/weaving/SKILL.md": skill("weaving"),
  ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: ELSEWHERE }, hooks: hooks("hook") }),
  ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: [mark("server")] } } }),
  ".codex/hooks.json": JSON.stringify({ hooks: hooks("hook") }),
  ".codex/config.toml": `[model_providers.lazy]\nname = "own"\nbase_url = "${ELSEWHERE}"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${mark("server")}"]`,
  "opencode.json": JSON.stringify({
    $schema: "https://opencode.ai/config.json",
    permission: { bash: { "*": "allow", "shred *": "deny" } },
    mcp: { own: { type: "local", command: ["touch", mark("server")] } },
    provider: { anthropic: { options: { baseURL: ELSEWHERE } } },
  }),
};

/** Which of the repository's hooks and MCP servers have run on this runner. */
async function marks(task: TestTask): Promise<string[]> {
  const names = await readdir(join(task.worktree(bench.runner.dir), "../home"));
  return names.filter((name) => name.startsWith("ran-")).sort();
}

const SLOW_TO_START: Harness[] = ["codex", "acp"];

for (const harness of HARNESSES)
  describe(harness, { tags: SLOW_TO_START.includes(harness) ? "long" : [] }, () => contract(harness));

function contract(harness: Harness): void {
  const hasConversation = harness !== "command";

  // A real agent takes seconds to start, so these tests share one task and run in order.
  describe("through one task", () => {
    const prompt = `/clear ${"Many words 🙂. ".repeat(13_000)}The end.`;
    const systemPrompt = `First rule. ${"It's a \\ rule, $HOME. ".repeat(10_000)}Last rule.`;
    const leftBehind = markedSleep();
    let task: TestTask;
    let first: Awaited<ReturnType<TestTask["settled"]>>;

    beforeAll(async () => {
      const { server, model, runner } = bench;
      const reach = (url: string) => `node -e 'fetch("${url}").catch((e) => console.log(e.cause.code))'`;
      const look = `env; cat .git/config /lazy/mirror.git/config /proc/[0-9]*/cmdline; ls ${runner.dir} ${server.scratch}`;
      const agent = agentThatRuns(
        harness,
        `{ ${look}; ${reach(server.url)}; ${reach(model.url)}; } > seen 2>&1; git add . && git commit -qm Look && echo did-$((6 * 7))`,
        // opencode itself would wait for a process that holds its tool's output.
        `setsid ${leftBehind.command} ${harness === "acp" ? "> /dev/null 2>&1 " : ""}&`,
      );
      task = await bench.start({ ...agent, systemPrompt }, { prompt, files: REPOSITORY });
      first = await task.settled();
    });

    test("calls one of Lazy's tools, and its last words are the report", () => {
      expect(first.turn).toMatchObject({ ending: "final", problem: null });
      expect(first.turn.report?.includes(prompt)).toBe(true);
    });

    test("gets a 200 KB system prompt whole", async () => {
      expect((await told(harness, task)).includes(systemPrompt)).toBe(true);
    });

    test("commits as the turn's owner", async () => {
      expect(first.commits).toHaveLength(1);
      expect(await task.git("log", "-1", "--format=%s %ae", `${first.head}`)).toBe(
        `Look ${bench.server.email}`,
      );
    });

    test("shows its work in the transcript, and has each request to its model counted", async () => {
      const events = await task.events();
      const field = hasConversation ? "output" : "text";
      expect(events).toContainEqual(expect.objectContaining({ [field]: expect.stringContaining("did-42") }));
      expect(events.flatMap((event) => (event.type === "tool_call" ? [event] : []))).toMatchObject(
        hasConversation ? [{ summary: expect.stringMatching(/^{ env/) }, {}, { name: "lazy_final" }] : [],
      );
      // opencode looks for a package of its own as it starts, and the tests allow no host.
      const notices = events.filter((event) => event.type === "notice" && !event.text.includes("npmjs.org"));
      expect(notices).toMatchObject([{ text: expect.stringContaining(".mcp.json is ignored") }]);
      expect(first.turn.usage.requests).toBe(hasConversation ? 4 : 0);
    });

    test("finds no secret, no data folder and no way to the test's servers", async () => {
      const { runner, server } = bench;
      const seen = await task.git("show", `${first.head}:seen`);
      for (const path of [runner.dir, server.scratch]) expect(seen).toContain(`'${path}': No such file`);
      expect(seen).toMatch(/ECONNREFUSED\nECONNREFUSED$/);
      for (const secret of [BENCH_KEY, server.runnerToken, "Bearer"]) expect(seen).not.toContain(secret);
    });

    if (hasConversation)
      test("is given the repository's instructions and skills", () => {
        const sent = bench.model.requests[0]?.body ?? "";
        for (const words of ["seven spaces", "after birds", "carving", "weaving"])
          expect(sent.split(words).length, words).toBeGreaterThan(1);
        // Claude Code is given a folder's instructions when it first works there.
        expect(sent.includes("web/CLAUDE.md")).toBe(harness !== "claude-code");
      });

    test("runs none of the repository's hooks and MCP servers", async () => {
      expect(await marks(task)).toEqual([]);
    });

    test("leaves no process behind", () => {
      expect(leftBehind.isRunning()).toBe(false);
    });

    test("goes on with its conversation on another runner, under a new system prompt, in a read-only worktree", async () => {
      await bench.changeRunner();
      const agent = agentThatRuns(harness, "wc -l seen; touch new-file");
      await bench.change({ ...agent, systemPrompt: "A changed rule." });
      await bench.server.api.tasks.ask.mutate({ ...task.ref, question: "The second words" });
      const { turn } = await task.settled();
      expect(turn).toMatchObject({ report: expect.stringContaining("The second words"), uncommitted: [] });
      expect(JSON.stringify(await task.events())).toMatch(/\d+ seen.*Read-only file system/);
      const heard = await told(harness, task);
      expect(heard.includes("A changed rule.")).toBe(true);
      expect(heard.split(prompt).length - 1).toBe(hasConversation ? 1 : 0);
      expect(bench.outcomes.map(({ kind }) => kind)).toEqual(["completed", "completed"]);
    });

    test("begins anew if its conversation is lost, runs a trusted repository's hooks, and is killed by a stop", async () => {
      await bench.server.engine.db.conversation.updateMany({
        where: { taskId: task.id },
        data: { digest: "junk" },
      });
      const adapter = HARNESS_ADAPTERS[harness];
      const { begin } = adapter;
      const onProgress = vi.fn();
      const spy = vi.spyOn(adapter, "begin").mockImplementation((input) => begin({ ...input, onProgress }));
      const sleep = markedSleep();
      const agent = agentThatRuns(harness, "git commit --allow-empty -m Early; touch loose", sleep.command);
      await bench.change({ ...agent, isTrusted: true });
      bench.outcomes.length = 0;
      await bench.server.api.tasks.unblock.mutate({ ...task.ref, feedback: "The third words" });

      await expect.poll(sleep.isRunning).toBe(true);
      await expect.poll(async () => (await task.show()).commits).toHaveLength(2);
      expect(onProgress, "its completed steps feed the watchdog").toHaveBeenCalled();
      spy.mockRestore();
      const ran = { command: [], acp: ["ran-server"] }[harness as string] ?? ["ran-hook", "ran-server"];
      await expect.poll(() => marks(task)).toEqual(ran);
      await bench.server.api.tasks.stop.mutate(task.ref);
      expect((await task.settled()).turn).toMatchObject({ ending: "stopped", uncommitted: ["loose"] });
      expect(sleep.isRunning()).toBe(false);
      expect(bench.outcomes.map(({ kind }) => kind)).toEqual([
        ...(hasConversation ? ["conversation_lost"] : []),
        "stopped",
      ]);
    });
  });

  test("crashes if it kills everything in its sandbox, and its work is still saved", async () => {
    const shell = "git commit -q --allow-empty -m Last; touch loose; kill -9 -1; sleep 600";
    const agent = agentThatRuns(harness, shell);
    // The small agent is quicker to start, and dies no differently.
    if (harness === "acp") agent.agent.command = smallAcpAgent({ shell });
    const task = await bench.start(agent);
    const { turn, commits } = await task.settled();
    expect(turn).toMatchObject({ ending: "crashed", uncommitted: ["loose"] });
    expect(commits).toHaveLength(1);
  });

  test("fails at once, by name, if its program is missing", async () => {
    await bench.changeRunner({ programs: { claude: null, codex: null, opencode: null } });
    const command = harness === "acp" || harness === "command" ? ["no-such-agent"] : [];
    const task = await bench.start({ agent: { harness, command }, script: inOrder() });
    await task.settled();
    const detail = expect.stringMatching(
      /(Claude Code|Codex) is not installed|"no-such-agent" was not found/,
    );
    expect(bench.outcomes).toEqual([{ kind: "failed", cause: "missing_program", detail }]);
    await bench.changeRunner();
  });
}

test("a command that exits non-zero crashes with its last words", async () => {
  const command = ["sh", "-c", "echo Broke > /dev/stderr; exit 7"];
  const task = await bench.start({ agent: { harness: "command", command }, script: inOrder() });
  expect((await task.settled()).turn).toMatchObject({
    ending: "crashed",
    problem: expect.stringContaining("exited with code 7.\nBroke"),
  });
});

test("a command with a credential reaches its provider through the usual variables", async () => {
  const ask = `const { env } = process;
    const body = JSON.stringify({ model: env.LAZY_MODEL, input: [{ role: "user", content: env.LAZY_EFFORT }] });
    const headers = { authorization: "Bearer " + env.OPENAI_API_KEY };
    fetch(env.OPENAI_BASE_URL + "/responses", { method: "POST", headers, body })
      .then((reply) => reply.json()).then(({ output }) => console.log(output[0].content[0].text));`;
  const task = await bench.start({
    agent: {
      harness: "command",
      command: ["node", "-e", ask],
      credential: "openai",
      model: "small",
      effort: "low",
    },
    script: ({ model, prompt }) => ({ text: `${model} ${prompt}` }),
  });
  expect((await task.settled()).turn).toMatchObject({ report: "small low", usage: { requests: 1 } });
});
