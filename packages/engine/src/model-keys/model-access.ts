import { bareHost } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import type { ModelAccess } from "@lazy/core/runner/assignment";
import { type Harness, needsModelKey } from "@lazy/core/settings/agents";
import type { Project } from "@lazy/db/client";
import { checkHost } from "../access/address-rule";
import type { Engine } from "../engine";

const ANTHROPIC = "https://api.anthropic.com";

export type ProviderAccess = Extract<ModelAccess, { key: string }>;

/** How a turn of this harness reaches its model. Refuses if it needs a key that the team lacks. */
export async function modelAccess(engine: Engine, project: Project, harness: Harness): Promise<ModelAccess> {
  if (!needsModelKey(harness)) return { kind: "none" };
  if (project.scripted) return { kind: "scripted" };
  const { teamId } = project;
  const stored = await engine.db.modelKey.findUnique({
    where: { teamId_provider: { teamId, provider: "anthropic" } },
  });
  if (!stored) {
    const { slug } = await engine.db.team.findUniqueOrThrow({ where: { id: teamId } });
    throw new LazyError(
      "no_credential",
      `The team has no model key, and this agent needs one. An admin can add it at ${engine.env.publicUrl}/${slug}/-/settings; then try again.`,
    );
  }
  return providerAccess(engine, { ...stored, key: engine.secrets.open(stored.sealedKey, teamId) });
}

export async function providerAccess(
  engine: Engine,
  { key, endpoint, setByOperator }: { key: string; endpoint: string | null; setByOperator: boolean },
): Promise<ProviderAccess> {
  if (!endpoint) return { kind: "anthropic", key, endpoint: ANTHROPIC, pinned_address: null };
  const pinned = await checkHost(engine, bareHost(new URL(endpoint)), {
    setByOperator,
    ifUnknown: "key_rejected",
  });
  return { kind: "anthropic", key, endpoint, pinned_address: pinned };
}
