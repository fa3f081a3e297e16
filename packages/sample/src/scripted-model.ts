import type { ZodError } from "zod";
import { chatReply } from "./chat-reply";
import { chatRequestSchema, readChat } from "./chat-request";
import { messagesReply } from "./messages-reply";
import { messagesRequestSchema, readMessages } from "./messages-request";
import { countTokens, refusalResponse } from "./reply";
import { responsesReply } from "./responses-reply";
import { readResponses, responsesRequestSchema } from "./responses-request";
import { sampleScript } from "./sample-script";
import type { Script, ToolCall } from "./script";

export type { Conversation, Reply, Script, ToolCall } from "./script";
export { sampleScript };

/** The name under which the sample's usage is counted, so that nobody takes it for a real model's. */
export const SCRIPTED_MODEL = "scripted";

const ANTHROPIC_MODELS = {
  data: [{ type: "model", id: SCRIPTED_MODEL, display_name: "Scripted", created_at: "2025-01-01T00:00:00Z" }],
  has_more: false,
  first_id: SCRIPTED_MODEL,
  last_id: SCRIPTED_MODEL,
};
const OPENAI_MODELS = {
  object: "list",
  data: [{ object: "model", id: SCRIPTED_MODEL, created: 1_735_689_600, owned_by: "lazy" }],
};

export type ScriptedModelOptions = {
  script?: Script;
  /** If set, a request without this key is refused, whatever its path. */
  key?: string;
};

/** opencode's tools are in lower case, and it joins an MCP server's name to a tool's with one underscore. */
function withOfferedName({ name, input }: ToolCall, offered: string[]): ToolCall {
  const spellings = [name, name.toLowerCase(), name.replace(/^mcp__(.+?)__/, "$1_")];
  return { name: spellings.find((spelling) => offered.includes(spelling)) ?? name, input };
}

function malformed({ issues }: ZodError): Response {
  const message = issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; ");
  return refusalResponse({ status: 400, message });
}

async function answerAnthropic(route: string, request: Request, script: Script): Promise<Response | null> {
  if (route === "GET /v1/models") return Response.json(ANTHROPIC_MODELS);
  if (route !== "POST /v1/messages" && route !== "POST /v1/messages/count_tokens") return null;
  const { data, error } = messagesRequestSchema.safeParse(await request.json().catch(() => null));
  if (error) return malformed(error);
  if (route.endsWith("count_tokens")) return Response.json({ input_tokens: countTokens(data) });
  const reply = await script(readMessages(data), request.signal);
  return "status" in reply ? refusalResponse(reply) : messagesReply(reply, data);
}

async function answerChat(request: Request, script: Script): Promise<Response> {
  const { data, error } = chatRequestSchema.safeParse(await request.json().catch(() => null));
  if (error) return malformed(error);
  const reply = await script(readChat(data), request.signal);
  return "status" in reply ? refusalResponse(reply) : chatReply(reply, data);
}

async function answerOpenAi(route: string, request: Request, script: Script): Promise<Response | null> {
  if (route === "GET /v1/models") return Response.json(OPENAI_MODELS);
  if (route === "POST /v1/chat/completions") return answerChat(request, script);
  if (route !== "POST /v1/responses") return null;
  const { data, error } = responsesRequestSchema.safeParse(await request.json().catch(() => null));
  if (error) return malformed(error);
  const conversation = readResponses(data);
  const reply = await script(conversation, request.signal);
  return "status" in reply ? refusalResponse(reply) : responsesReply(reply, data, conversation.tools);
}

/** Anthropic's Messages, and OpenAI's Responses and Chat Completions, answered from one script. */
export function scriptedModel(options: ScriptedModelOptions = {}): (request: Request) => Promise<Response> {
  const { key } = options;
  const script: Script = async (conversation, signal) => {
    const reply = await (options.script ?? sampleScript)(conversation, signal);
    if ("status" in reply) return reply;
    return { ...reply, calls: reply.calls?.map((call) => withOfferedName(call, conversation.tools)) };
  };
  return async (request) => {
    const { headers } = request;
    const path = new URL(request.url).pathname;
    const isOpenAi =
      path === "/v1/models" ? headers.has("authorization") : /^\/v1\/(responses|chat)/.test(path);
    if (key !== undefined && isOpenAi && headers.get("authorization") !== `Bearer ${key}`)
      return refusalResponse({ status: 401, message: "Incorrect API key provided", code: "invalid_api_key" });
    if (key !== undefined && !isOpenAi && headers.get("x-api-key") !== key)
      return refusalResponse({ status: 401, message: "invalid x-api-key" });

    const answer = isOpenAi ? answerOpenAi : answerAnthropic;
    const response = await answer(`${request.method} ${path}`, request, script);
    return response ?? refusalResponse({ status: 404, message: "Not found" });
  };
}
