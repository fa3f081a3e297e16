import type { Provider } from "@lazy/core/settings/agents";

export type ModelApi = {
  /** The path that an agent cannot do without. */
  mainPath: string;
  /** Other paths that cost tokens. */
  meteredPaths: string[];
  freeRoutes: [method: string, path: string][];
  /** The agent's headers that go on to the provider. */
  sentHeaders: RegExp;
  keyHeader(key: string): Record<string, string>;
};

/** All that the gateway offers of each provider. */
export const MODEL_APIS: Record<Provider, ModelApi> = {
  anthropic: {
    mainPath: "/v1/messages",
    meteredPaths: [],
    freeRoutes: [
      ["POST", "/v1/messages/count_tokens"],
      ["GET", "/v1/models"],
    ],
    sentHeaders: /^(accept|content-type|user-agent|x-app|anthropic-(version|beta))$/,
    keyHeader: (key) => ({ "x-api-key": key }),
  },
  openai: {
    mainPath: "/v1/responses",
    meteredPaths: ["/v1/responses/compact"],
    freeRoutes: [["GET", "/v1/models"]],
    // Not OpenAI-Organization or OpenAI-Project: the key alone says who pays.
    sentHeaders:
      /^(accept|content-type|user-agent|openai-beta|originator|(session|thread)-id|x-client-request-id|x-codex-.*|x-openai-(subagent|internal-codex-.*))$/,
    keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
  },
};

export const RETURNED_HEADERS =
  /^(content-type|(x-)?request-id|retry-after(-ms)?|x-should-retry|(anthropic|x)-ratelimit-.*|x-codex-turn-state|x-reasoning-included|openai-model)$/;
