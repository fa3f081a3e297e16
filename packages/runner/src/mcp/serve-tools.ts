import { LIMITS } from "@lazy/core/limits";
import { VERSION } from "@lazy/core/version";
import { failedCall } from "@lazy/mcp/connection";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { GATEWAY_URL, type GatewayRequest } from "../gateway/gateway";
import type { TurnServer } from "./project-server";

const TOO_MANY = `A turn may have ${LIMITS.mcpOpenCalls} calls to MCP servers open at once. This one was not made: repeat it once another has ended.`;

/** Streamable HTTP with no session. Only tools are served, so no other request reaches the project's server. */
export async function serveTools(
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
