import { homedir } from "node:os";
import { LazyError, messageOf } from "@lazy/core/errors";
import { type Connection, usualAuth } from "@lazy/core/models/connection";
import { parseHeaders } from "@lazy/core/models/headers";
import type { ModelAccess, TurnAssignment } from "@lazy/core/runner/assignment";
import { ENDPOINTS, type Harness, PROVIDER_PROTOCOLS, type Provider } from "@lazy/core/settings/agents";
import { endpointSchema } from "@lazy/core/settings/values";

type Variables = Record<string, string | undefined>;

/** For each agent with a login: its provider, and the variable that names the login's folder. */
const LOGINS: Partial<Record<Harness, { provider: Provider; folder: string }>> = {
  "claude-code": { provider: "anthropic", folder: "CLAUDE_CONFIG_DIR" },
  codex: { provider: "openai", folder: "CODEX_HOME" },
};

const read = (env: Variables, name: string): string | null => env[name]?.trim() || null;

/** As for Claude Code, a gateway's token comes before a key. */
export function ownKey(env: Variables, provider: Provider): Pick<Connection, "key" | "auth"> | null {
  const token = provider === "anthropic" && read(env, "ANTHROPIC_AUTH_TOKEN");
  if (token) return { key: token, auth: "bearer" };
  const key = read(env, `${provider.toUpperCase()}_API_KEY`);
  return key ? { key, auth: usualAuth(PROVIDER_PROTOCOLS[provider][0]) } : null;
}

/** The variables from which a provider's SDK makes a header of their own. */
const HEADER_VARIABLES: Record<Provider, Record<string, string>> = {
  anthropic: {},
  openai: { OPENAI_ORG_ID: "openai-organization", OPENAI_PROJECT_ID: "openai-project" },
};

function ownHeaders(env: Variables, provider: Provider): Record<string, string> {
  const custom = `${provider.toUpperCase()}_CUSTOM_HEADERS`;
  const singles = Object.entries(HEADER_VARIABLES[provider]).map(([variable, name]) =>
    read(env, variable) ? parseHeaders(`${name}: ${read(env, variable)}`, variable) : {},
  );
  return Object.assign({}, ...singles, parseHeaders(read(env, custom) ?? "", custom));
}

function ownEndpoint(env: Variables, provider: Provider): string {
  const variable = `${provider.toUpperCase()}_BASE_URL`;
  const { data, error } = endpointSchema.safeParse(read(env, variable) ?? ENDPOINTS[provider]);
  if (error) throw new LazyError("invalid", `${variable}: ${error.issues[0]?.message}.`);
  return data;
}

/** Every proxy variable is set, even if empty, so that it replaces Lazy's. */
function ownProxies(env: Variables): Record<string, string> {
  const entries = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => {
    const own = read(env, name) ?? read(env, name.toUpperCase());
    // Lazy's tools are on the loopback.
    const value = name === "no_proxy" ? [own ?? [], "localhost,127.0.0.1"].flat().join() : (own ?? "");
    return [name, name.toUpperCase()].map((spelling) => [spelling, value]);
  });
  return Object.fromEntries(entries);
}

/**
 * The person's own way to the model, by the variables that each provider's tools read. The server has no say in
 * where the key goes. Stays `own`, which fails the turn, if they have none.
 */
function ownModel(
  model: Extract<ModelAccess, { kind: "own" }>,
  harness: Harness,
  env: Variables,
  sandboxed: boolean,
): ModelAccess {
  const { provider, protocol } = model;
  const endpoint = ownEndpoint(env, provider);
  const key = ownKey(env, provider);
  if (key)
    return {
      kind: "connection",
      protocol,
      endpoint,
      pinned_address: null,
      ...key,
      headers: ownHeaders(env, provider),
    };
  const login = LOGINS[harness];
  // A login must not be sent to a custom base URL, nor may the agent bypass one that the person has set.
  if (sandboxed || login?.provider !== provider || endpoint !== ENDPOINTS[provider]) return model;
  return { kind: "login", home: homedir(), folder: read(env, login.folder), proxies: ownProxies(env) };
}

export function withOwnModel(assignment: TurnAssignment, env: Variables, sandboxed: boolean): TurnAssignment {
  const { model } = assignment;
  if (model.kind !== "own") return assignment;
  try {
    return { ...assignment, model: ownModel(model, assignment.agent.harness, env, sandboxed) };
  } catch (error) {
    return {
      ...assignment,
      model: { ...model, problem: `Where \`lazy connect\` runs, correct ${messageOf(error)}` },
    };
  }
}
