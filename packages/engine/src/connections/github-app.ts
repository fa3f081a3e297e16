import { LazyError } from "@lazy/core/errors";
import type { GithubApp } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import type { Site } from "@lazy/forge/forge-kind";
import { githubForge } from "@lazy/forge/github/github-forge";
import type { Engine } from "../kernel/engine";

export async function requireApp(engine: Engine): Promise<GithubApp> {
  const app = await engine.db.githubApp.findFirst();
  if (app) return app;
  throw new LazyError(
    "not_found",
    "This install has no GitHub App. Its operator creates one on their account page.",
  );
}

export async function openInstalled(
  engine: Engine,
  site: Site,
  { repository, ...installed }: { repository: string; repositoryId: string; installationId: string },
): Promise<Forge> {
  const { appId, sealedPrivateKey } = await requireApp(engine);
  const privateKey = engine.secrets.open(sealedPrivateKey, appId);
  return githubForge(site, repository, { appId, privateKey, ...installed });
}
