import { messagesRequestSchema, readConversation } from "./conversation";
import { answerResponse, countTokens, refusalResponse, type Script } from "./reply";
import { sampleScript } from "./sample-script";

export type { Conversation } from "./conversation";
export type { Reply, Script, ToolCall } from "./reply";
export { sampleScript };

/** The name under which the sample's usage is counted, so that nobody takes it for a real model's. */
export const SCRIPTED_MODEL = "scripted";

const MODELS = {
  data: [{ type: "model", id: SCRIPTED_MODEL, display_name: "Scripted", created_at: "2025-01-01T00:00:00Z" }],
  has_more: false,
  first_id: SCRIPTED_MODEL,
  last_id: SCRIPTED_MODEL,
};

export type ScriptedModelOptions = {
  script?: Script;
  /** If set, a request without this key is refused, whatever its path. */
  key?: string;
};

/** Anthropic's Messages API, answered from a script. */
export function scriptedModel(options: ScriptedModelOptions = {}): (request: Request) => Promise<Response> {
  const { script = sampleScript, key } = options;
  return async (request) => {
    if (key !== undefined && request.headers.get("x-api-key") !== key)
      return refusalResponse({ status: 401, message: "invalid x-api-key" });

    const route = `${request.method} ${new URL(request.url).pathname}`;
    if (route === "GET /v1/models") return Response.json(MODELS);
    if (route !== "POST /v1/messages" && route !== "POST /v1/messages/count_tokens")
      return refusalResponse({ status: 404, message: "Not found" });

    const { data, error } = messagesRequestSchema.safeParse(await request.json().catch(() => null));
    if (error) {
      const message = error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; ");
      return refusalResponse({ status: 400, message });
    }
    if (route.endsWith("count_tokens")) return Response.json({ input_tokens: countTokens(data) });

    const reply = await script(readConversation(data), request.signal);
    return "status" in reply ? refusalResponse(reply) : answerResponse(reply, data);
  };
}
