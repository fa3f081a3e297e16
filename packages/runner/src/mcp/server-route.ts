import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@lazy/core/limits";
import { VERSION } from "@lazy/core/version";
import { failedCall } from "@lazy/mcp/connection";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { errorAnswer, GATEWAY_URL, type GatewayRequest, type Route } from "../gateway/gateway";
import type { TurnServer } from "./project-server";

const KEEP_ALIVE_MS = 20_000;
const TOO_MANY = `A turn may have ${LIMITS.mcpOpenCalls} calls to MCP servers open at once. This one was not made: repeat it once another has ended.`;

export const serverPath = (name: string): string => `/mcp/${name}`;

/** Streamable HTTP with no session. Only tools are served, so no other request reaches the project's server. */
async function serve(
  target: TurnServer,
  { body, signal }: GatewayRequest,
  admit: (call: AbortSignal) => boolean,
): Promise<Response> {
  const { instructions, tools } = target.listing;
  const server = new Server(
    { name: target.name, version: VERSION },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    admit(signal) ? target.call(params.name, params.arguments, signal) : failedCall(TOO_MANY),
  );
  const transport = new WebStandardStreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: LIMITS.requestBytes,
  });
  await server.connect(transport);
  // The SDK requires these, which a shell script's plain POST would not send.
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const request = new Request(GATEWAY_URL, { method: "POST", headers, body: String(body) });
  return transport.handleRequest(request).finally(() => server.close());
}

function unlessSlow(answering: Promise<Response>): Promise<Response | null> {
  const answered = new AbortController();
  const slow = sleep(KEEP_ALIVE_MS, null, { signal: answered.signal });
  return Promise.race([answering, slow]).finally(() => answered.abort());
}

/** JSON may begin with blank lines, and these keep the agent's HTTP client from giving up. */
async function* waitOut(answering: Promise<Response>): AsyncGenerator<Buffer> {
  let response: Response | null = null;
  for (; !response; response = await unlessSlow(answering)) yield Buffer.from("\n");
  yield Buffer.from(await response.arrayBuffer());
}

/** The project's servers, at the gateway. None of the agent's headers reaches one, and none of its own comes back. */
export function serverRoutes(servers: { name: string }[], offered: () => TurnServer[]): Route[] {
  const openCalls = new Set<AbortSignal>();
  /** A call counts until the agent has read its answer. */
  function admit(signal: AbortSignal): boolean {
    for (const call of openCalls) if (call.aborted) openCalls.delete(call);
    if (openCalls.size >= LIMITS.mcpOpenCalls) return false;
    openCalls.add(signal);
    return true;
  }

  return servers.map(({ name }) => ({
    method: "POST",
    path: serverPath(name),
    maxBodyBytes: LIMITS.requestBytes,
    async answer(request) {
      const target = offered().find((server) => server.name === name);
      if (!target) return errorAnswer(503, "The project's MCP servers start only with the agent.");
      if (/^\s*\[/.test(String(request.body)))
        return errorAnswer(400, "Send one JSON-RPC message in each request.");
      const answering = serve(target, request, admit);
      const response = await unlessSlow(answering);
      return {
        status: response?.status ?? 200,
        headers: { "content-type": "application/json" },
        body: response ? [await response.text()] : waitOut(answering),
      };
    },
  }));
}
