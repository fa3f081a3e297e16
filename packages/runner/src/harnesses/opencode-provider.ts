import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { isOwnEndpoint, MODEL_VARIABLES, providerOf } from "./model-access";

/** Unlike Anthropic's SDK, opencode needs the /v1 for either provider. */
const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey } = MODEL_VARIABLES.openai;

/** opencode would keep pictures from a model that it does not know. One that refuses them gets its prompt without. */
const UNKNOWN_MODEL = { modalities: { input: ["text", "image"], output: ["text"] } };

/** The part of opencode's settings that leads it to the gateway. Otherwise it prefers its makers' service. */
export function opencodeProvider({
  model: access,
  agent: { model },
}: TurnAssignment): Record<string, unknown> {
  const provider = providerOf(access);
  if (!provider) return {};
  const isElsewhere = access.kind === "connection" && !isOwnEndpoint(access);
  // opencode runs only models that it knows, and another endpoint has models of its own.
  const models = model && isElsewhere ? { [model]: UNKNOWN_MODEL } : {};
  if (access.kind !== "connection" || access.protocol !== "chat_completions")
    return { enabled_providers: [provider], provider: { [provider]: { options: { baseURL }, models } } };
  const chat = { npm: "@ai-sdk/openai-compatible", options: { baseURL, apiKey } };
  return {
    enabled_providers: ["lazy"],
    provider: { lazy: { ...chat, models: model ? { [model]: UNKNOWN_MODEL } : {} } },
  };
}
