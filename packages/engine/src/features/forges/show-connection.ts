import { allows } from "@lazy/core/access/roles";
import type { DeliveryView } from "@lazy/core/forge/views";
import type { ForgeWords } from "@lazy/core/forge/words";
import { LIMITS } from "@lazy/core/limits";
import type { ForgeKind } from "@lazy/forge/forge-kind";
import { FORGES, forgeKind } from "@lazy/forge/forges";
import type { z } from "zod";
import { explainPermissions } from "../../connections/forge-words";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { forgeByHost } from "./locate-repository";
import { webhookUrl } from "./receive-delivery";

export type ConnectionView = {
  connection: {
    forge: string;
    words: ForgeWords;
    api_url: string;
    repository: string;
    url: string;
    by: "app" | "token";
    writes_as: string;
    /** The login that the caller has linked on this forge. */
    your_login: string | null;
    /** What the last connect found that Lazy may not do, each with its remedy. */
    will_not_work: string[];
    problem: string | null;
  } | null;
  /** The forges to choose from. */
  forges: (ForgeWords & { id: string; advice: ForgeKind["advice"] })[];
  /** The one that the origin's host is known to have. */
  likely_forge: string | null;
  can_administer: boolean;
  webhook: { url: string; events: readonly string[] };
  poll_seconds: number;
  /** Newest first. */
  deliveries: DeliveryView[];
};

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
