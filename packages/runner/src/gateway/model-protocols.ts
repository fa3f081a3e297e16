import type { ModelProtocol } from "@lazy/core/models/protocols";

export type ProtocolRoutes = {
  /** The protocols whose path for replies an agent may use. */
  replies: ModelProtocol[];
  /** Other paths that cost tokens. */
  meteredPaths: string[];
  freeRoutes: [method: string, path: string][];
  /** The agent's headers that go on to the endpoint. */
  sentHeaders: RegExp;
};

/** All that the gateway offers over a connection of each protocol. */
export const PROTOCOL_ROUTES: Record<ModelProtocol, ProtocolRoutes> = {
  messages: {
    replies: ["messages"],
    meteredPaths: [],
    freeRoutes: [
      ["POST", "/v1/messages/count_tokens"],
      ["GET", "/v1/models"],
    ],
    sentHeaders: /^(accept|content-type|user-agent|x-app|anthropic-(version|beta))$/,
  },
  responses: {
    // An endpoint that has the newer of OpenAI's protocols has the older too.
    replies: ["responses", "chat_completions"],
    meteredPaths: ["/v1/responses/compact"],
    freeRoutes: [["GET", "/v1/models"]],
    // Not OpenAI-Organization or OpenAI-Project: the connection alone says who pays.
    sentHeaders:
      /^(accept|content-type|user-agent|openai-beta|originator|(session|thread)-id|x-client-request-id|x-codex-.*|x-openai-(subagent|internal-codex-.*))$/,
  },
  chat_completions: {
    replies: ["chat_completions"],
    meteredPaths: [],
    freeRoutes: [["GET", "/v1/models"]],
    sentHeaders: /^(accept|content-type|user-agent)$/,
  },
};

export const RETURNED_HEADERS =
  /^(content-type|(x-)?request-id|retry-after(-ms)?|x-should-retry|(anthropic|x)-ratelimit-.*|x-codex-turn-state|x-reasoning-included|openai-model)$/;
