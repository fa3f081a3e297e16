import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

export const MCP_TOKEN = "mcp-t0ken-that-n0-agent-may-read-0123456789";

export const asText = (text: string) => ({ content: [{ type: "text" as const, text }] });

type Options = {
  /** The header that it demands, with its value. Null lets anyone in. */
  demands?: [string, string] | null;
  /** Gives it further tools. */
  extend?(server: McpServer): void;
};

/** An issue tracker on the official SDK's server, with sessions. `find_issue` is read-only, and `close_issue` is not. */
export async function startMcpServer({
  demands = ["authorization", `Bearer ${MCP_TOKEN}`],
  extend,
}: Options = {}) {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const state = {
    calls: [] as { tool: string; input: object }[],
    headers: [] as IncomingHttpHeaders[],
    /** Answers in the server's place. */
    fault: null as RequestListener | null,
  };

  async function openSession(): Promise<StreamableHTTPServerTransport> {
    const server = new McpServer({ name: "tracker", version: "1" }, { instructions: "Issues have titles." });
    const inputSchema = { title: z.string(), type: z.string().optional() };
    const tools = [
      ["find_issue", "Finds an issue by its title.", "Found", true],
      ["close_issue", "Closes an issue.", "Closed", undefined],
    ] as const;
    // In another order for each session, as a server may.
    for (const [tool, description, verb, readOnlyHint] of ++opened % 2 ? tools : tools.toReversed())
      server.registerTool(tool, { description, inputSchema, annotations: { readOnlyHint } }, (input) => {
        state.calls.push({ tool, input });
        return asText(`${verb} issue 41: ${input.title}`);
      });
    extend?.(server);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await server.connect(transport);
    return transport;
  }
  let opened = 0;

  const http = createServer(async (request, response) => {
    state.headers.push(request.headers);
    if (state.fault) return state.fault(request, response);
    if (request.url === "/moved") return response.writeHead(307, { location: "/mcp" }).end();
    if (demands && request.headers[demands[0]] !== demands[1])
      return response.writeHead(401).end(`Bad credential: ${request.headers[demands[0]]}`);
    const id = request.headers["mcp-session-id"];
    const transport = id ? sessions.get(id) : await openSession();
    if (!transport) return response.writeHead(404).end();
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  return Object.assign(state, {
    port,
    url: `http://127.0.0.1:${port}/mcp`,
    sessions,
    hangUp: () => http.closeAllConnections(),
    close: () => void http.close().closeAllConnections(),
  });
}

/** A server on standard input and output, for a sandbox, which has no packages. `count` remembers, and `crash` exits. */
export const STDIO_SERVER = `let count = 0;
console.log("Listening on stdio");
const tool = (name, readOnlyHint) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint } });
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (params?.name === "crash") { console.error("Out of ink"); process.exit(3); }
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } }),
    "tools/list": () => ({ tools: [tool("count", true), tool("crash", false)] }),
    "tools/call": () => ({ content: [{ type: "text", text: "Call " + ++count + " in " + process.cwd() + " for " + process.env.LAZY_TASK }] }),
  }[method]?.();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

/** A shell command that sends one request to a project's server, as a `command` agent would, and prints the reply. */
export function serverRequest(server: string, method: string, params: object = {}): string {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const post = `fetch(JSON.parse(process.env.LAZY_MCP_SERVERS)["${server}"], { method: "POST", body: process.argv[1] })`;
  return `node -e '${post}.then((r) => r.text()).then(console.log)' '${body}'`;
}

export const serverCall = (server: string, name: string, input: object = {}): string =>
  serverRequest(server, "tools/call", { name, arguments: input });
