// @module-tag long
import { startAgentBench } from "@lazy/testkit/agent-bench";
import { asText, MCP_TOKEN, STDIO_SERVER, startMcpServer } from "@lazy/testkit/mcp-server";
import { inOrder } from "@lazy/testkit/model-server";
import { createProject } from "@lazy/testkit/projects";
import { storedConversations, storedRows } from "@lazy/testkit/stored-rows";
import { startTask } from "@lazy/testkit/test-runner";
import { afterAll, expect, onTestFinished, test } from "vitest";

const bench = await startAgentBench();
afterAll(() => bench.close());
const { server, model } = bench;
const { api } = server;

/** The pattern has brackets so that it does not match itself. The planted file shows that the search can find. */
const SEARCH = `p='mcp-t0ke[n]-that'; printf 'mcp-t0ke%s-that' n > ~/planted
{ env; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; } > ~/seen 2> /dev/null
echo "found in: $(grep -rlas "$p" ~ /workspace /tmp "\${LAZY_SYSTEM_PROMPT_FILE%/*}" | xargs)"; grep -ac LAZY_MCP_SERVERS ~/seen`;

const calling = (name, input = {}) => ({ calls: [{ name, input }] });
const whoami = (mcp) =>
  mcp.registerTool("who.am.i", {}, ({ requestInfo }) =>
    asText(`You are ${requestInfo.headers.authorization}`),
  );
/** The tools as the last request declares them. Codex may do that in its input. */
function lastTools() {
  const { tools = [], input = [] } = JSON.parse(model.requests.at(-1).body);
  return JSON.stringify([...tools, ...input.flatMap((item) => item.tools ?? [])]);
}
const lastResults = () => model.conversations.at(-1).results.map(({ output }) => output);

for (const harness of ["claude-code", "codex", "acp"])
  test(`${harness} calls a server whose token it cannot read, and keeps its tools while that is down`, async () => {
    const tracker = await startMcpServer({ extend: whoami });
    onTestFinished(tracker.close);
    const { project } = await createProject(server, { "notes.js": STDIO_SERVER });
    const toml = `agent.agent_id = "tested"
      review.mode = "off"
      sandbox.allow_hosts = []
      agents.tested = { harness = "${harness}", command = ${harness === "acp" ? '["opencode", "acp"]' : "[]"} }
      mcp.tracker.url = "${tracker.url}"
      mcp.notes.command = "node notes.js"
      mcp.broken.command = "false"`;
    await api.settings.save.mutate({ project, toml });
    const { tools } = await api.mcpServers.setCredential.mutate({
      project,
      name: "tracker",
      value: MCP_TOKEN,
    });

    bench.now.script = inOrder(
      calling("mcp__tracker__close_issue", { title: "Slow" }),
      calling(`mcp__tracker__${tools.at(-1).name}`),
      calling("mcp__notes__count"),
      calling("Bash", { command: SEARCH }),
    );
    const task = await startTask(server, project);
    expect((await task.settled()).turn.problem).toBeNull();
    expect(lastResults()).toEqual([
      expect.stringContaining("Closed issue 41: Slow"),
      expect.stringContaining("You are ***"),
      expect.stringContaining("Call 1 in /workspace"),
      expect.stringMatching(/found in: \/home\/agent\/planted\n[1-9]/),
    ]);
    expect(model.conversations.at(-1).prompt).toContain('"broken" is not available');
    const offered = lastTools();
    expect(offered).toContain("Closes an issue.");

    await bench.changeRunner();
    tracker.fault = (_, response) => response.writeHead(503).end();
    bench.now.script = inOrder(
      calling("mcp__tracker__find_issue", { title: "Slow" }),
      calling("mcp__notes__crash"),
    );
    expect((await task.ask()).turn.problem).toBeNull();
    expect(lastResults()).toEqual([
      expect.stringContaining("status 503"),
      expect.stringContaining("turn is read-only"),
    ]);
    expect(lastTools()).toBe(offered);
    expect(tracker.calls).toHaveLength(1);

    const seen = [
      model.requests,
      await task.events(),
      await storedRows(server.engine),
      await storedConversations(server.engine),
    ];
    for (const place of seen.map((one) => JSON.stringify(one)))
      expect([place.includes("You are ***"), place.includes(MCP_TOKEN.slice(0, 20))]).toEqual([true, false]);
  });
