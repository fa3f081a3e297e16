import { ERROR_CODES, errorBody, isLazyError, LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { STILL_WAITING } from "@lazy/core/runner/protocol";
import { VERSION } from "@lazy/core/version";
import { requireCaller } from "@lazy/engine/kernel/access/caller";
import { admitCaller, tokenOf } from "@lazy/engine/kernel/access/resolve-caller";
import type { Engine } from "@lazy/engine/kernel/engine";
import { retryHeader } from "@lazy/engine/kernel/rate-limits";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { OWN_TASK_TOOLS } from "./own-task-tools";
import { READING_TOOLS } from "./reading-tools";
import { SCHEDULE_TOOLS } from "./schedule-tools";
import { STEERING_TOOLS } from "./steering-tools";
import { type Audience, allowedAudiences, type Call, listedAudiences, projectField, type Tool } from "./tool";
import { toolSchema } from "./tool-schema";
import { WAITING_TOOLS } from "./waiting-tools";

export const TOOLS = [
  ...OWN_TASK_TOOLS,
  ...READING_TOOLS,
  ...STEERING_TOOLS,
  ...WAITING_TOOLS,
  ...SCHEDULE_TOOLS,
];

/** Streamable HTTP with no session: each POST stands alone, so any web process can answer it. */
export async function handleMcp(engine: Engine, request: Request): Promise<Response> {
  try {
    const caller = requireCaller(await admitCaller(engine, tokenOf(request)), "turn", "person");
    if (request.method !== "POST") return new Response(null, { status: 405, headers: { Allow: "POST" } });
    const idempotencyKey = request.headers.get("idempotency-key") ?? undefined;
    const call: Call = {
      engine,
      caller: caller.kind === "turn" ? { ...caller, idempotencyKey } : { ...caller, actor: "builder" },
      project: request.headers.get("lazy-project") ?? new URL(request.url).searchParams.get("project"),
      hungUp: request.signal,
    };
    let hasBroken = false;
    const server = toolServer(call, () => {
      hasBroken = true;
    });
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      maxRequestBodySize: LIMITS.requestBytes,
    });
    await server.connect(transport);
    // The SDK requires these two headers, which a shell script's plain POST would not send.
    const headers = new Headers(request.headers);
    headers.set("accept", "application/json, text/event-stream");
    headers.set("content-type", "application/json");
    const plain = { method: "POST", headers, body: request.body, duplex: "half" as const };
    const answer = await transport
      .handleRequest(new Request(request.url, plain))
      .finally(() => server.close());
    // The call may have taken effect.
    // After a 500, the gateway retries it with the same key, which an agent cannot.
    const isRepeatable = hasBroken && caller.kind === "turn" && idempotencyKey;
    return isRepeatable ? new Response(answer.body, { status: 500, headers: answer.headers }) : answer;
  } catch (error) {
    const body = refusal(engine, error);
    return Response.json(body, {
      status: ERROR_CODES[body.error.code].status,
      headers: retryHeader(body.error),
    });
  }
}

const toolsOf = (audiences: Audience[]): Tool[] =>
  TOOLS.filter(({ offeredTo }) => offeredTo.some((audience) => audiences.includes(audience)));

function allowedTool({ caller }: Call, name: string): Tool {
  const named = (tool: Tool) => tool.name === name;
  const allowed = toolsOf(allowedAudiences(caller));
  const tool = allowed.find(named);
  if (tool) return tool;
  const yours = `You have ${allowed.map((one) => one.name).join(", ")}.`;
  if (!TOOLS.some(named)) throw new LazyError("not_found", `There is no such tool. ${yours}`);
  if (caller.kind === "person" || !toolsOf(listedAudiences(caller)).some(named))
    throw new LazyError("forbidden", `You may not use ${name} here. ${yours}`);
  const { kind } = caller.turn;
  const why =
    kind === "work"
      ? "Lazy has not asked you for a review in this step. When your work is done, call lazy_final."
      : `This is ${kind === "ask" ? "an" : "a"} ${kind} turn, so say it in your closing message instead. ${yours}`;
  throw new LazyError("forbidden", `You may not use ${name} now. ${why}`);
}

function toolServer(call: Call, onUnexpected: () => void): Server {
  const server = new Server({ name: "lazy", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: toolsOf(listedAudiences(call.caller)).map(({ name, description, input, agentsInput }) => ({
      name,
      description,
      inputSchema: toolSchema(
        call.caller.kind === "person" ? input.extend({ project: projectField }) : agentsInput,
      ),
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    try {
      const answer = await allowedTool(call, params.name).run(call, params.arguments ?? {});
      return answer ? result(answer) : { ...result({ waiting: true }), _meta: { [STILL_WAITING]: true } };
    } catch (error) {
      if (!isLazyError(error)) onUnexpected();
      return { ...result(refusal(call.engine, error)), isError: true };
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
