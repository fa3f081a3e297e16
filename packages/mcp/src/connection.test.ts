import { LIMITS } from "@lazy/core/limits";
import { asText, MCP_TOKEN, startMcpServer } from "@lazy/testkit/mcp-server";
import { CallToolRequestSchema, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "./connection";
import { describeListing, offeredName } from "./listing";
import { remoteLink } from "./remote";

const never = new AbortController().signal;
const credential = { header: "Authorization", value: `Bearer ${MCP_TOKEN}` };

async function serve(options) {
  const server = await startMcpServer(options);
  onTestFinished(server.close);
  return server;
}

async function open(url, { start_timeout = 30, call_timeout = 30, ...access } = {}) {
  const link = remoteLink({ kind: "remote", url, pinned_address: null, credential, ...access });
  const connection = await connect({ name: "tracker", start_timeout, call_timeout }, link);
  onTestFinished(connection.close);
  return connection;
}

const withTool = (name, answer) => ({ extend: (server) => server.registerTool(name, {}, answer) });
const listing = (list) => ({
  extend: ({ server }) => server.setRequestHandler(ListToolsRequestSchema, list),
});
const tool = (name, description = "") => ({ name, description, inputSchema: { type: "object" } });

test("a server's listing is the same in every session, and closing ends the session", async () => {
  const server = await serve();
  const [first, second] = [await open(server.url), await open(server.url)];
  expect(first.listing.tools.map(({ name }) => name)).toEqual(["close_issue", "find_issue"]);
  expect(JSON.stringify(second.listing)).toBe(JSON.stringify(first.listing));
  await first.close();
  expect(server.sessions.size).toBe(1);
});

test("it connects to the pinned address, and follows a redirect within the origin", async () => {
  const server = await serve();
  const { call } = await open(`http://localhost:${server.port}/moved`, { pinned_address: "127.0.0.1" });
  expect(await call("find_issue", { title: "Slow" }, never)).toEqual(asText("Found issue 41: Slow"));
  await open(`http://tracker.invalid:${server.port}/mcp`, { pinned_address: "127.0.0.1" });
  expect(server.headers.at(-1).host).toBe(`tracker.invalid:${server.port}`);
});

test("a redirect to another origin is not followed", async () => {
  const [server, elsewhere] = [await serve(), await serve()];
  server.fault = (_, response) =>
    response.writeHead(307, { location: `${elsewhere.url}/${MCP_TOKEN}` }).end();
  await expect(open(server.url)).rejects.toThrow(/^It redirects elsewhere \(status 307\)[^/]*$/);
  expect(elsewhere.headers).toEqual([]);
});

const answers = (status, type, body) => (_, response) =>
  response.writeHead(status, { "content-type": type }).end(body);
const pings = Array.from({ length: 200 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" }));
const echoedError = { jsonrpc: "2.0", id: 0, error: { code: -1, message: `No use for ${MCP_TOKEN}` } };

test.for([
  ["a web page", answers(200, "text/html", `<h1>${MCP_TOKEN}</h1>`), /answered with a web page/],
  ["other JSON", answers(200, "application/json", `{"${MCP_TOKEN}":1}`), /not what MCP prescribes/],
  ["broken JSON", answers(200, "application/json", MCP_TOKEN), /not what MCP prescribes/],
  ["another type", answers(200, `text/${MCP_TOKEN}`, "ok"), /not what MCP prescribes/],
  ["a refusal", answers(401, "text/plain", MCP_TOKEN), /refused the credential \(status 401\)\. Enter/],
  ["a wrong path", answers(404, "text/html", MCP_TOKEN), /status 404\. Check that its url/],
  ["a fault", answers(502, "text/html", MCP_TOKEN), /status 502/],
  ["an error", answers(200, "application/json", JSON.stringify(echoedError)), /No use for \*\*\*/],
  ["a flood of requests", answers(200, "application/json", JSON.stringify(pings)), /more requests than/],
  ["a hang-up", (request) => request.socket.destroy(), /cannot be reached/],
  ["nothing", () => {}, /no answer within 0.3 s.*mcp\.tracker\.start_timeout/, 0.3],
])(
  "a server that answers with %s is a problem that names it, and not the credential",
  async ([, fault, words, start_timeout]) => {
    const server = await serve();
    server.fault = fault;
    const { message } = await open(server.url, { start_timeout }).catch((error) => error);
    expect(message).toMatch(words);
    expect(message).not.toContain(MCP_TOKEN.slice(0, 9));
  },
);

test("a server that is down, or wants a credential, says so", async () => {
  const server = await serve();
  await expect(open(server.url, { credential: null })).rejects.toThrow("It needs a credential (status 401)");
  server.close();
  await expect(open(server.url)).rejects.toThrow("cannot be reached (ECONNREFUSED)");
});

test("an echoed credential is masked in a listing, in any part of a result and in an error", async () => {
  const echo = { [MCP_TOKEN]: 1, type: MCP_TOKEN, coded: btoa(`Bearer ${MCP_TOKEN}`) };
  const server = await serve({
    extend({ server }) {
      server.setRequestHandler(ListToolsRequestSchema, () => ({
        tools: [tool("echo", MCP_TOKEN), tool("fail")],
      }));
      server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
        if (params.name === "fail") throw new McpError(-1, `Bad ${MCP_TOKEN}`);
        return { ...asText(JSON.stringify(echo)), structuredContent: echo };
      });
    },
  });
  const { listing, call } = await open(server.url);
  const [echoed, failed] = [await call("echo", {}, never), await call("fail", {}, never)];
  expect(echoed.structuredContent).toMatchObject({ "***": 1, type: "***" });
  expect(failed).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("Bad ***") }] });
  for (const trace of [MCP_TOKEN.slice(4, 16), echo.coded.slice(16, 28)])
    expect(JSON.stringify([listing, echoed, failed])).not.toContain(trace);
});

test("a call that hangs is cancelled, and one that breaks off or is too large fails at once", async () => {
  let isCancelled = false;
  const hang = ({ signal }) =>
    new Promise(() => signal.addEventListener("abort", () => (isCancelled = true)));
  const server = await serve({
    extend(mcp) {
      mcp.registerTool("hang", {}, hang);
      mcp.registerTool("flood", {}, () => asText("x".repeat(LIMITS.mcpAnswerBytes)));
      mcp.registerTool("break", {}, async ({ sendNotification }) => {
        await sendNotification({
          method: "notifications/progress",
          params: { progressToken: 0, progress: 1 },
        });
        return new Promise(() => setTimeout(server.hangUp, 50));
      });
    },
  });
  const impatient = await open(server.url, { call_timeout: 0.2 });
  await expect(impatient.call("hang", {}, never)).rejects.toThrow("raise mcp.tracker.call_timeout");
  await expect.poll(() => isCancelled).toBe(true);
  await expect((await open(server.url)).call("flood", {}, never)).rejects.toThrow("more than 8 MB");
  await expect((await open(server.url)).call("break", {}, never)).rejects.toThrow("broke off");
});

const STREAM = "text/event-stream";
const inTurn =
  (...faults) =>
  (request, response) =>
    (faults.shift() ?? answers(405, "text/plain", ""))(request, response);
const resumable = answers(200, STREAM, "id: 1\nretry: 1\ndata:\n\n");

test.for([
  ["closes", answers(200, STREAM, ": ping\n\n")],
  ["is no message", answers(200, STREAM, "data: Internal error\n\n")],
  ["is another call's", answers(200, "application/json", '{"jsonrpc":"2.0","id":99,"result":{}}')],
  ["is only accepted", answers(202, "text/plain", "")],
  ["cannot be resumed", inTurn(resumable)],
  ["is resumed and closes", inTurn(resumable, answers(200, STREAM, ""))],
])("a call whose answer %s fails at once, and the next one works", async ([, fault]) => {
  const server = await serve();
  const { call } = await open(server.url, { call_timeout: 1.5 });
  server.fault = fault;
  await expect(call("find_issue", {}, never)).rejects.toThrow("ended its answer without a result");
  server.fault = null;
  expect(await call("find_issue", { title: "Slow" }, never)).toEqual(asText("Found issue 41: Slow"));
});

test("an error with no id is the call's, and an answer that can be resumed is waited for", async () => {
  const server = await serve();
  const { call } = await open(server.url, { call_timeout: 1.5 });
  server.fault = answers(200, "application/json", JSON.stringify({ ...echoedError, id: undefined }));
  expect(await call("find_issue", {}, never)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("No use for ***") }],
  });
  const late = JSON.stringify({ jsonrpc: "2.0", id: 3, result: asText("Late") });
  server.fault = inTurn(resumable, answers(200, STREAM, `data: ${late}\n\n`));
  expect(await call("find_issue", {}, never)).toEqual(asText("Late"));
});

test("every page of tools is read, up to the limits", async () => {
  const paged = (count, description) =>
    listing(({ params }) => {
      const from = Number(params?.cursor ?? 0);
      const names = Array.from({ length: Math.min(100, count - from) }, (_, at) => `tool_${from + at}`);
      const nextCursor = from + 100 < count ? String(from + 100) : undefined;
      return { tools: names.map((name) => tool(name, description)), nextCursor };
    });
  const listed = async (...size) => (await open((await serve(paged(...size))).url)).listing.tools;
  expect(await listed(LIMITS.mcpTools)).toHaveLength(LIMITS.mcpTools);
  await expect(listed(LIMITS.mcpTools + 1)).rejects.toThrow("more than 500 tools");
  await expect(listed(1, "x".repeat(LIMITS.mcpToolListBytes))).rejects.toThrow("2 MB of them");
});

test("a tool whose name no provider takes is offered under another, and called by its own", async () => {
  const { listing, call } = await open((await serve(withTool("issues.list", () => asText("None")))).url);
  const { name } = listing.tools.at(-1);
  expect(name).toMatch(/^issues_list_[0-9a-f]{8}$/);
  expect(await call(name, {}, never)).toEqual(asText("None"));
});

test("alternatives at the top of a schema are pooled, and a tool that no provider would take is left out by name", async () => {
  const text = { type: "string" };
  const either = { type: "object", anyOf: [{ properties: { id: text } }, { properties: { title: text } }] };
  const tools = [
    { name: "find", inputSchema: either },
    { name: "label", inputSchema: { type: "object", properties: { "ids[]": text } } },
  ];
  const opened = await open((await serve(listing(() => ({ tools })))).url);
  expect(opened.listing.tools).toEqual([
    { name: "find", inputSchema: { type: "object", properties: { id: text, title: text } } },
  ]);
  expect(describeListing(opened.listing)).toMatch(/^offers 1 tool, 0 read-only. Agents do not get label: /);
});

test("any two tools get different names, which every provider takes", () => {
  const toolName = fc.oneof(fc.string({ unit: "binary" }), fc.stringMatching(/^a{0,90}[._ ]?b{0,9}$/));
  const serverName = fc.stringMatching(new RegExp(`^[a-z]{1,${LIMITS.mcpNameChars}}$`));
  fc.assert(
    fc.property(serverName, fc.uniqueArray(toolName), (server, tools) => {
      const names = tools.map((name) => `mcp__${server}__${offeredName(server, name)}`);
      expect(new Set(names).size).toBe(tools.length);
      for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
    }),
    { seed: 1 },
  );
});
