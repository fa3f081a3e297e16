import { bareHost } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import { type AgentProfile, PROVIDER_NAMES, type Provider } from "@lazy/core/settings/agents";
import type { Project } from "@lazy/db/client";
import { checkHost } from "../access/address-rule";
import type { Engine } from "../engine";

const ENDPOINTS: Record<Provider, string> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com",
};

export type ProviderAccess = Extract<ModelAccess, { key: string }>;

/** How an agent reaches its model. Refuses if it needs a key that the team lacks. */
export async function modelAccess(
  engine: Engine,
  project: Project,
  { credential: provider, endpoint }: Pick<AgentProfile, "credential" | "endpoint">,
): Promise<ModelAccess> {
  if (provider === "none") return { kind: "none" };
  if (project.scripted) return { kind: "scripted" };
  const { teamId } = project;
  const stored = await engine.db.modelKey.findUnique({ where: { teamId_provider: { teamId, provider } } });
  if (!stored) {
    const { slug } = await engine.db.team.findUniqueOrThrow({ where: { id: teamId } });
    throw new LazyError(
      "no_credential",
      `The team has no model key for ${PROVIDER_NAMES[provider]}, and this agent needs one. An admin can add it at ${engine.env.publicUrl}/${slug}/-/settings; then try again.`,
    );
  }
  const elsewhere = endpoint && { endpoint, setByOperator: project.operatorAddresses.includes(endpoint) };
  return providerAccess(engine, {
    ...stored,
    ...elsewhere,
    key: engine.secrets.open(stored.sealedKey, teamId),
  });
}

export async function providerAccess(
  engine: Engine,
  stored: { provider: Provider; key: string; endpoint: string | null; setByOperator: boolean },
): Promise<ProviderAccess> {
  const { provider: kind, key, endpoint, setByOperator } = stored;
  if (!endpoint) return { kind, key, endpoint: ENDPOINTS[kind], pinned_address: null };
  const pinned = await checkHost(engine, bareHost(new URL(endpoint)), {
    setByOperator,
    ifUnknown: "key_rejected",
  });
  return { kind, key, endpoint, pinned_address: pinned };
}
