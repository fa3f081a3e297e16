import type { ChatRequest } from "./chat-request";
import { countTokens, newId } from "./reply";
import type { Answer } from "./script";

export function chatReply({ text, calls = [] }: Answer, request: ChatRequest): Response {
  const tool_calls = calls.map(({ name, input }, index) => ({
    index,
    id: newId("call"),
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text ?? null, ...(calls.length > 0 && { tool_calls }) };
  // As with prompt caching: after the first request, only the newest message is new.
  const prompt_tokens = countTokens(request);
  const isFirst = !request.messages.some(({ role }) => role === "assistant");
  const usage = {
    prompt_tokens,
    prompt_tokens_details: {
      cached_tokens: isFirst ? 0 : prompt_tokens - countTokens(request.messages.at(-1)),
    },
    completion_tokens: countTokens(message),
    total_tokens: prompt_tokens + countTokens(message),
  };
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
  const about = { id: newId("chatcmpl"), created: Math.floor(Date.now() / 1000), model: request.model };
  if (!request.stream)
    return Response.json({
      ...about,
      object: "chat.completion",
      choices: [{ index: 0, message, finish_reason }],
      usage,
    });

  const chunks = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(request.stream_options?.include_usage ? [{ choices: [], usage }] : []),
  ].map((chunk) => JSON.stringify({ ...about, object: "chat.completion.chunk", ...chunk }));
  const body = [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream; charset=utf-8" } });
}
