import { LazyError } from "@lazy/core/errors";
import type { Repository } from "@lazy/core/forge/facts";
import type { MissingPermission } from "@lazy/core/forge/permissions";
import type { ForgeLink } from "@lazy/db/client";
import { requireApp } from "../../connections/github-app";
import type { ForgeAccess } from "../../connections/open-forge";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { retryReconcileNow } from "../pulls/enqueue-reconcile";

export type NewLink = ForgeAccess &
  Pick<ForgeLink, "webUrl" | "writesAs" | "sealedWebhookSecret"> & {
    missingPermissions?: MissingPermission[];
  };

/** A link to one of the repositories that have been handed to this team. */
export async function linkByApp(
  engine: Engine,
  teamId: string,
  name: string,
): Promise<{ link: NewLink; cloneUrl: string }> {
  const app = await requireApp(engine);
  for (const { installationId, repositories } of await engine.db.installation.findMany({
    where: { teamId },
  })) {
    const found = (repositories as Repository[]).find((one) => one.name.toLowerCase() === name.toLowerCase());
    if (!found) continue;
    const link = {
      teamId,
      forge: "github",
      apiUrl: app.apiUrl,
      setByOperator: true,
      repositoryId: found.id,
      repository: found.name,
      webUrl: found.webUrl,
      installationId,
      writesAs: `${app.slug}[bot]`,
      sealedToken: null,
      sealedWebhookSecret: null,
    };
    return { link, cloneUrl: found.cloneUrl };
  }
  throw new LazyError(
    "not_found",
    `Repository ${name} not found in the team's installations. Install the App on it, then link that installation in the team's settings.`,
  );
}

/** Also enqueues the project's poll. */
export async function saveLink(change: Change, projectId: string, link: NewLink): Promise<void> {
  const { tx, now } = change;
  // What was read from another repository says nothing about this one.
  const { forge, repositoryId } = link;
  await tx.forgeLink.deleteMany({ where: { projectId, NOT: { forge, repositoryId } } });
  await tx.forgeLink.upsert({
    where: { projectId },
    create: { projectId, ...link, issuesReadAt: now, adoptsSince: now, createdAt: now },
    update: { ...link, problem: null, pausedUntil: null },
  });
  await retryReconcileNow(change, { task: { projectId } });
  await tx.outbox.deleteMany({ where: { subjectId: projectId, job: "forge.poll" } });
  await change.enqueue("forge.poll", projectId);
  change.signal(topics.project(projectId));
}
