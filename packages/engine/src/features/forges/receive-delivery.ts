import { randomUUID } from "node:crypto";
import { isLazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { ForgeLink, GithubApp } from "@lazy/db/client";
import type { Delivery } from "@lazy/forge/forge-kind";
import { FORGES } from "@lazy/forge/forges";
import { batch } from "../../kernel/batch";
import type { Engine } from "../../kernel/engine";
import { readBody } from "../../kernel/read-body";
import { transact } from "../../kernel/transact";
import { type Arrival, storeDeliveries } from "../pulls/store-deliveries";

const BATCHES = { gapMs: 20, most: 200, patienceMs: 1000 };

const receivers = new WeakMap<Engine, (key: string, delivery: Delivery) => Promise<Response>>();

export function webhookUrl({ env }: Engine, forge: string): string {
  return `${env.publicUrl}/api/webhooks/${forge}`;
}

const answer = (status: number, message: string): Response => Response.json({ message }, { status });

/**
 * Verifies, stores and answers.
 * The work follows in a job, since a forge waits only a few seconds and does not retry.
 */
export async function receiveDelivery(engine: Engine, request: Request): Promise<Response> {
  const forge = new URL(request.url).pathname.split("/").at(-1) ?? "";
  const kind = FORGES.get(forge);
  if (!kind) return answer(404, `A webhook's address ends in one of ${[...FORGES.keys()].join(", ")}.`);
  const body = await readBody(request, LIMITS.deliveryBytes);
  if (!body) return answer(413, `A delivery is at most ${LIMITS.deliveryBytes / 1024 ** 2} MB.`);
  const delivery = kind.readDelivery(request.headers, body.toString());
  const receive =
    receivers.get(engine) ?? batch(BATCHES, (key, all: Delivery[]) => receiveAll(engine, key, all));
  receivers.set(engine, receive);
  return receive(`${forge} ${delivery.hint?.repositoryId ?? ""}`, delivery);
}

async function receiveAll(engine: Engine, key: string, deliveries: Delivery[]): Promise<Response[]> {
  const [forge = "", repositoryId] = key.split(" ");
  const [app, links] = await Promise.all([
    forge === "github" ? engine.db.githubApp.findFirst() : null,
    repositoryId ? engine.db.forgeLink.findMany({ where: { forge, repositoryId } }) : [],
  ]);
  const signed = await Promise.all(
    deliveries.map(async (delivery) => ({
      delivery,
      to: await verifiedProjects(engine, delivery, app, links),
    })),
  );
  for (const link of links) {
    const arrivals = signed.flatMap(({ delivery: { id, hint }, to }): Arrival[] =>
      hint && to?.includes(link) ? [{ ...hint, id: id ?? randomUUID() }] : [],
    );
    if (arrivals.length)
      await transact(engine, (change) => storeDeliveries(change, link.projectId, arrivals));
  }
  return signed.map(({ to }) => {
    if (!to)
      return answer(401, "The signature fits no webhook secret of this install. Enter the secret again.");
    return to.length
      ? answer(202, "Stored.")
      : answer(200, "Ignored: it is about no repository of a project.");
  });
}

/**
 * The projects that a delivery may affect; null if no known secret signed it.
 * A project's own secret covers only that project.
 */
async function verifiedProjects(
  { secrets }: Engine,
  delivery: Delivery,
  app: GithubApp | null,
  links: ForgeLink[],
): Promise<ForgeLink[] | null> {
  const fits = async (sealed: string | null, ownerId: string): Promise<boolean> => {
    try {
      return sealed !== null && (await delivery.isSignedWith(secrets.open(sealed, ownerId)));
    } catch (error) {
      if (isLazyError(error)) return false;
      throw error;
    }
  };
  if (app && (await fits(app.sealedWebhookSecret, app.appId)))
    return links.filter(({ installationId }) => installationId && installationId === delivery.installationId);
  for (const link of links) if (await fits(link.sealedWebhookSecret, link.teamId)) return [link];
  return null;
}
