import { allows } from "@lazy/core/access/roles";
import type { ConnectionView } from "@lazy/core/forge/views";
import { LIMITS } from "@lazy/core/limits";
import { FORGES, forgeKind } from "@lazy/forge/forges";
import type { z } from "zod";
import { explainPermissions } from "../../connections/forge-words";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { forgeByHost } from "./locate-repository";
import { webhookUrl } from "./receive-delivery";

export async function showConnection(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<ConnectionView> {
  const { project, role } = await findProject(engine, caller, input.project, "read");
  const link = await engine.db.forgeLink.findUnique({
    where: { projectId: project.id },
    include: { deliveries: { orderBy: { serial: "desc" }, take: LIMITS.deliveriesKept } },
  });
  const deliveries = link?.deliveries ?? [];
  const tasks = await engine.db.task.findMany({
    where: { id: { in: deliveries.flatMap(({ taskId }) => taskId ?? []) } },
    select: { id: true, code: true },
  });
  const own =
    link && (await engine.db.identity.findFirst({ where: { userId: caller.userId, issuer: link.apiUrl } }));
  const forge = link?.forge ?? "github";
  return {
    connection: link && {
      forge,
      words: forgeKind(forge).words,
      api_url: link.apiUrl,
      repository: link.repository,
      url: link.webUrl,
      by: link.installationId ? "app" : "token",
      writes_as: link.writesAs,
      your_login: own?.login ?? null,
      will_not_work: explainPermissions(link),
      problem: link.problem,
    },
    forges: [...FORGES].map(([id, { words, advice }]) => ({ id, ...words, advice })),
    likely_forge: forgeByHost(project.origin),
    can_administer: allows(role, "administer"),
    webhook: { url: webhookUrl(engine, forge), events: forgeKind(forge).events },
    poll_seconds: engine.env.forgePollMs / 1000,
    deliveries: deliveries.map(({ id, event, taskId, outcome, receivedAt }) => ({
      id,
      event,
      task: tasks.find((task) => task.id === taskId)?.code ?? null,
      outcome,
      received_at: receivedAt.toISOString(),
    })),
  };
}
