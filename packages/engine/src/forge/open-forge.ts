import { isLazyError, LazyError } from "@lazy/core/errors";
import type { ForgeLink, GithubApp } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import { rateLimited } from "@lazy/forge/github/failures";
import { githubForge } from "@lazy/forge/github/github-forge";
import type { Site } from "@lazy/forge/github/site";
import { guardedFetch } from "../access/guarded-fetch";
import type { Engine } from "../engine";

export type ForgeAccess = Pick<
  ForgeLink,
  "teamId" | "apiUrl" | "setByOperator" | "repository" | "repositoryId" | "installationId" | "sealedToken"
>;

export function siteOf(
  engine: Engine,
  { apiUrl, setByOperator }: Pick<ForgeLink, "apiUrl" | "setByOperator">,
): Site {
  return { apiUrl, fetch: guardedFetch(engine, { setByOperator, ifUnknown: "forge_unreachable" }) };
}

export async function requireApp(engine: Engine): Promise<GithubApp> {
  const app = await engine.db.githubApp.findFirst();
  if (app) return app;
  throw new LazyError(
    "not_found",
    "This install has no GitHub App. Its operator creates one on their account page.",
  );
}

export async function openForge(engine: Engine, link: ForgeAccess): Promise<Forge> {
  const { teamId, repository, repositoryId, installationId, sealedToken } = link;
  const site = siteOf(engine, link);
  if (!installationId)
    return githubForge(site, repository, { token: engine.secrets.open(sealedToken ?? "", teamId) });
  const { appId, sealedPrivateKey } = await requireApp(engine);
  const privateKey = engine.secrets.open(sealedPrivateKey, appId);
  return githubForge(site, repository, { appId, privateKey, installationId, repositoryId });
}

/** Once the forge has named a rate limit, no worker asks it again until that ends. */
export async function withForge<T>(
  engine: Engine,
  link: ForgeLink,
  work: (forge: Forge) => Promise<T>,
): Promise<T> {
  const { projectId, installationId, pausedUntil } = link;
  if (pausedUntil && pausedUntil > engine.now()) throw rateLimited(pausedUntil.toISOString());
  try {
    return await work(await openForge(engine, link));
  } catch (error) {
    if (isLazyError(error) && error.details.retry_at)
      await engine.db.forgeLink.updateMany({
        where: installationId ? { installationId } : { projectId },
        data: { pausedUntil: error.details.retry_at },
      });
    throw error;
  }
}

/** For a courtesy, such as a reaction: a locked or deleted thread must not hold up the rest. */
export function unlessRefused(error: unknown): void {
  if (!isLazyError(error, "forge_refused")) throw error;
}

/** How long to leave the forge alone after this failure. */
export function pauseAfter(engine: Engine, error: LazyError, otherwiseMs: number): number {
  const { retry_at } = error.details;
  return retry_at ? Math.max(Date.parse(retry_at) - engine.now().getTime(), 0) : otherwiseMs;
}
