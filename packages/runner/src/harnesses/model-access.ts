import type { AgentLogin, ModelAccess, TurnAssignment } from "@lazy/core/runner/assignment";
import type { Provider } from "@lazy/core/settings/agents";
import { SCRIPTED_MODEL } from "@lazy/sample/scripted-model";
import { GATEWAY_URL } from "../gateway/gateway";
import { Failure } from "../run/outcomes";

const DUMMY_KEY = "added-by-the-gateway";

/** What each provider's own SDK reads. */
export const MODEL_VARIABLES = {
  anthropic: { ANTHROPIC_BASE_URL: GATEWAY_URL, ANTHROPIC_API_KEY: DUMMY_KEY },
  openai: { OPENAI_BASE_URL: `${GATEWAY_URL}/v1`, OPENAI_API_KEY: DUMMY_KEY },
} satisfies Record<Provider, Record<string, string>>;

/** The API that the gateway offers an agent that could speak either. */
export function providerOf({ kind }: ModelAccess): Provider | null {
  if (kind === "none" || kind === "own" || kind === "login") return null;
  return kind === "scripted" ? "anthropic" : kind;
}

export function loginOf(access: ModelAccess): AgentLogin | undefined {
  return access.kind === "login" ? access : undefined;
}

/** With a login the agent itself has the person's proxies. Its commands get these, which are Lazy's. */
export function proxiesForCommands({ proxies }: AgentLogin, env: Record<string, string>): [string, string][] {
  return Object.keys(proxies).map((name) => [name, env[name] ?? ""]);
}

/** A connector has put its owner's key in place of `own`, if it has one. */
export function refuseWithoutKey(access: ModelAccess): void {
  if (access.kind !== "own") return;
  const prefix = access.provider.toUpperCase();
  const token = access.provider === "anthropic" ? ", or a gateway's ANTHROPIC_AUTH_TOKEN," : "";
  throw new Failure(
    "no_own_key",
    `Set ${prefix}_API_KEY${token} where \`lazy connect\` runs. With --no-sandbox, Claude Code and Codex can use their own login instead, but not while ${prefix}_BASE_URL is set: a login goes only to its own provider.`,
  );
}

/** The model to ask for. Null leaves the choice to the agent. */
export function modelFor({ model, agent }: TurnAssignment): string | null {
  return model.kind === "scripted" ? SCRIPTED_MODEL : agent.model;
}
