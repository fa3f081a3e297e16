import type { Connection } from "@lazy/core/models/connection";
import type { AgentLogin, ModelAccess, TurnAssignment } from "@lazy/core/runner/assignment";
import { ENDPOINTS, type Provider } from "@lazy/core/settings/agents";
import { SCRIPTED_MODEL } from "@lazy/sample/scripted-model";
import { GATEWAY_URL } from "../gateway/gateway";
import { Failure } from "../run/outcomes";

const DUMMY_KEY = "added-by-the-gateway";

/** What each provider's own SDK reads. */
export const MODEL_VARIABLES = {
  anthropic: { ANTHROPIC_BASE_URL: GATEWAY_URL, ANTHROPIC_API_KEY: DUMMY_KEY },
  openai: { OPENAI_BASE_URL: `${GATEWAY_URL}/v1`, OPENAI_API_KEY: DUMMY_KEY },
} satisfies Record<Provider, Record<string, string>>;

/** Whose SDK leads an agent that could use either to the gateway. */
export function providerOf(access: ModelAccess): Provider | null {
  if (access.kind === "connection") return access.protocol === "messages" ? "anthropic" : "openai";
  return access.kind === "scripted" ? "anthropic" : null;
}

export function isOwnEndpoint({ endpoint }: Connection): boolean {
  return Object.values(ENDPOINTS).includes(endpoint);
}

/** Claude Code's subagents and small jobs ask for these models by Anthropic's names. */
const HELPER_MODELS = ["HAIKU", "SONNET", "OPUS", "FABLE"].map((name) => `ANTHROPIC_DEFAULT_${name}_MODEL`);
const ANTHROPIC_NAME = /^(claude-|(default|best|haiku|sonnet|opus|opusplan|fable)(\[1m\])?$)/;

/**
 * What leads Claude Code to the gateway. An endpoint that has its own name for the agent's model will not know
 * Anthropic's for the helpers, so they use the agent's model, unless a variable of the project names another.
 */
export function claudeVariables({
  model: access,
  agent: { model },
  variables,
}: TurnAssignment): Record<string, string> {
  if (access.kind !== "connection" || isOwnEndpoint(access) || !model || ANTHROPIC_NAME.test(model))
    return MODEL_VARIABLES.anthropic;
  const unset = HELPER_MODELS.filter((helper) => !variables.some(({ name }) => name === helper));
  return { ...MODEL_VARIABLES.anthropic, ...Object.fromEntries(unset.map((name) => [name, model])) };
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
  if (access.problem) throw new Failure("no_own_key", access.problem);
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
