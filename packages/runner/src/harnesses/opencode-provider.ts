import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { GATEWAY_URL } from "../gateway/gateway";
import { providerOf } from "./model-access";

/** The part of opencode's settings that leads it to the gateway. Otherwise it prefers its makers' service. */
export function opencodeProvider({ model }: TurnAssignment): Record<string, unknown> {
  const provider = providerOf(model);
  if (!provider) return {};
  // Unlike Anthropic's SDK, opencode needs the /v1.
  return {
    enabled_providers: [provider],
    provider: { [provider]: { options: { baseURL: `${GATEWAY_URL}/v1` } } },
  };
}
