/** The model APIs that the gateway speaks. */
export const MODEL_PROTOCOLS = ["messages", "responses", "chat_completions"] as const;
export type ModelProtocol = (typeof MODEL_PROTOCOLS)[number];

export const PROTOCOL_NAMES: Record<ModelProtocol, string> = {
  messages: "Anthropic Messages",
  responses: "OpenAI Responses",
  chat_completions: "Chat Completions",
};

/** Where an agent asks for a reply. */
export const REPLY_PATHS: Record<ModelProtocol, string> = {
  messages: "/v1/messages",
  responses: "/v1/responses",
  chat_completions: "/v1/chat/completions",
};
