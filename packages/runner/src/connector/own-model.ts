import { homedir } from "node:os";
import type { ModelAccess, TurnAssignment } from "@lazy/core/runner/assignment";
import { ENDPOINTS, type Harness, type Provider } from "@lazy/core/settings/agents";

type Variables = Record<string, string | undefined>;

/** The variable with which a person moves the folder of each agent that has a login. */
const LOGIN_FOLDERS: Partial<Record<Harness, string>> = {
  "claude-code": "CLAUDE_CONFIG_DIR",
  codex: "CODEX_HOME",
};

/** Where each renews its login. */
const LOGIN_HOSTS: Record<Provider, string> = { anthropic: "platform.claude.com", openai: "auth.openai.com" };

const read = (env: Variables, name: string): string | null => env[name]?.trim() || null;

export function ownKey(env: Variables, provider: Provider): string | null {
  return read(env, `${provider.toUpperCase()}_API_KEY`);
}

/**
 * The person's own way to the model, by the variables that each provider's tools read. The server has no say in
 * where the key goes. Stays `own`, which fails the turn, if they have none.
 */
function ownModel({ model, agent }: TurnAssignment, env: Variables, sandboxed: boolean): ModelAccess {
  if (model.kind !== "own") return model;
  const { provider: kind } = model;
  const endpoint = read(env, `${kind.toUpperCase()}_BASE_URL`)?.replace(/(\/v1)?\/*$/, "") ?? ENDPOINTS[kind];
  const access = { kind, endpoint, pinned_address: null };
  const key = ownKey(env, kind);
  if (key) return { ...access, key };
  const folder = LOGIN_FOLDERS[agent.harness];
  if (sandboxed || !folder) return model;
  return { ...access, key: "", login: { home: homedir(), folder: read(env, folder) } };
}

export function withOwnModel(assignment: TurnAssignment, env: Variables, sandboxed: boolean): TurnAssignment {
  const { sandbox } = assignment;
  const model = ownModel(assignment, env, sandboxed);
  const forLogin = "login" in model ? [{ pattern: LOGIN_HOSTS[model.kind], set_by_operator: false }] : [];
  return {
    ...assignment,
    model,
    sandbox: { ...sandbox, allow_hosts: [...sandbox.allow_hosts, ...forLogin] },
  };
}
