import { ERROR_CODES, errorBody, isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { requireCaller, type TurnCaller } from "@lazy/engine/access/caller";
import { resolveCaller, tokenOf } from "@lazy/engine/access/resolve-caller";
import type { Engine } from "@lazy/engine/engine";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { AGENT_TOOLS } from "./mcp-tools";

/** Streamable HTTP with no session: each POST stands alone, so any web process can answer it. */
export async function handleMcp(engine: Engine, request: Request): Promise<Response> {
  try {
    const turn = requireCaller(await resolveCaller(engine, tokenOf(request)), "turn");
    if (request.method !== "POST") return new Response(null, { status: 405, headers: { Allow: "POST" } });
    const server = toolServer(engine, {
      ...turn,
      idempotencyKey: request.headers.get("idempotency-key") ?? undefined,
    });
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      maxRequestBodySize: LIMITS.requestBytes,
    });
    await server.connect(transport);
    // The SDK insists on these two, which a shell script's plain POST would not send.
    const headers = new Headers(request.headers);
    headers.set("accept", "application/json, text/event-stream");
    headers.set("content-type", "application/json");
    const plain = { method: "POST", headers, body: request.body, duplex: "half" as const };
    return await transport.handleRequest(new Request(request.url, plain)).finally(() => server.close());
  } catch (error) {
    const body = refusal(engine, error);
    return Response.json(body, { status: ERROR_CODES[body.error.code].status });
  }
}

function toolServer(engine: Engine, caller: TurnCaller): Server {
  const server = new Server({ name: "lazy", version: "0.1.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: AGENT_TOOLS.map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { io: "input" }) as { type: "object" },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    try {
      const tool = AGENT_TOOLS.find(({ name }) => name === params.name);
      const offered = AGENT_TOOLS.map(({ name }) => name).join(", ");
      if (!tool) throw new LazyError("not_found", `There is no such tool. You have ${offered}.`);
      return result(await tool.call(engine, caller, params.arguments ?? {}));
    } catch (error) {
      return { ...result(refusal(engine, error)), isError: true };
    }
  });
  return server;
}

function result(json: Record<string, unknown>): CallToolResult {
  return { structuredContent: json, content: [{ type: "text", text: JSON.stringify(json) }] };
}

function refusal(engine: Engine, error: unknown): { error: ReturnType<typeof errorBody> } {
  if (!isLazyError(error)) engine.log.error({ err: error }, "A tool call failed");
  return { error: errorBody(error) };
}
