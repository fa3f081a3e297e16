import type { Assignment, ModelAccess } from "@lazy/core/runner/assignment";
import type { Provider } from "@lazy/core/settings/agents";
import { SCRIPTED_MODEL } from "@lazy/sample/scripted-model";
import { GATEWAY_URL } from "../gateway/gateway";

const DUMMY_KEY = "added-by-the-gateway";

/** What each provider's own SDK reads. */
export const MODEL_VARIABLES = {
  anthropic: { ANTHROPIC_BASE_URL: GATEWAY_URL, ANTHROPIC_API_KEY: DUMMY_KEY },
  openai: { OPENAI_BASE_URL: `${GATEWAY_URL}/v1`, OPENAI_API_KEY: DUMMY_KEY },
} satisfies Record<Provider, Record<string, string>>;

/** The API that the gateway offers an agent that could speak either. */
export function providerOf({ kind }: ModelAccess): Provider | null {
  return kind === "none" ? null : kind === "scripted" ? "anthropic" : kind;
}

/** The model to ask for. Null leaves the choice to the agent. */
export function modelFor({ model, agent }: Assignment): string | null {
  return model.kind === "scripted" ? SCRIPTED_MODEL : agent.model;
}
