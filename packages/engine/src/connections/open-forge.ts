import { isLazyError, type LazyError } from "@lazy/core/errors";
import type { ForgeLink } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import type { Site } from "@lazy/forge/forge-kind";
import { forgeKind } from "@lazy/forge/forges";
import { rateLimited } from "@lazy/forge/rate-limited";
import { guardedFetch } from "../kernel/access/guarded-fetch";
import type { Engine } from "../kernel/engine";
import { openInstalled } from "./github-app";

export type ForgeAccess = Pick<
  ForgeLink,
  | "teamId"
  | "forge"
  | "apiUrl"
  | "setByOperator"
  | "repository"
  | "repositoryId"
  | "installationId"
  | "sealedToken"
>;

export function siteOf(
  engine: Engine,
  { apiUrl, setByOperator }: Pick<ForgeLink, "apiUrl" | "setByOperator">,
): Site {
  return { apiUrl, fetch: guardedFetch(engine, { setByOperator, ifUnknown: "forge_unreachable" }) };
}

/** Makes no request yet. */
export async function openForge(engine: Engine, link: ForgeAccess): Promise<Forge> {
  const { teamId, repository, repositoryId, installationId, sealedToken } = link;
  const site = siteOf(engine, link);
  if (installationId) return openInstalled(engine, site, { repository, repositoryId, installationId });
  return forgeKind(link.forge).open(site, repository, engine.secrets.open(sealedToken ?? "", teamId));
}

/** Once the forge has reported a rate limit, no worker calls it again until the limit ends. */
export async function withForge<T>(
  engine: Engine,
  link: ForgeLink,
  work: (forge: Forge) => Promise<T>,
): Promise<T> {
  const { projectId, installationId, pausedUntil } = link;
  const forge = await openForge(engine, link);
  if (pausedUntil && pausedUntil > engine.now()) throw rateLimited(forge.name, pausedUntil.toISOString());
  try {
    return await work(forge);
  } catch (error) {
    if (isLazyError(error) && error.details.retry_at)
      await engine.db.forgeLink.updateMany({
        where: installationId ? { installationId } : { projectId },
        data: { pausedUntil: error.details.retry_at },
      });
    throw error;
  }
}

/**
 * Ignores a refusal of something optional, such as a reaction: a locked or deleted thread must not block the
 * rest.
 */
export function unlessRefused(error: unknown): void {
  if (!isLazyError(error, "forge_refused")) throw error;
}

/** How long to leave the forge alone after this failure. */
export function pauseAfter(engine: Engine, error: LazyError, otherwiseMs: number): number {
  const { retry_at } = error.details;
  return retry_at ? Math.max(Date.parse(retry_at) - engine.now().getTime(), 0) : otherwiseMs;
}
