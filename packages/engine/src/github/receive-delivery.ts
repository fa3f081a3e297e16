import { randomUUID } from "node:crypto";
import { isLazyError } from "@lazy/core/errors";
import type { Hint } from "@lazy/core/forge/facts";
import { LIMITS } from "@lazy/core/limits";
import type { ForgeLink } from "@lazy/db/client";
import { type Delivery, readDelivery } from "@lazy/forge/github/deliveries";
import type { Engine } from "../engine";
import { askToTend } from "../forge/ask-to-tend";
import { readBody } from "../read-body";
import { topics } from "../topics";
import { type Change, transact } from "../transact";

const answer = (status: number, message: string): Response => Response.json({ message }, { status });

/** Verifies, stores and answers. The work follows in a job, since GitHub waits only ten seconds and never sends twice by itself. */
export async function receiveDelivery(engine: Engine, request: Request): Promise<Response> {
  const body = await readBody(request, LIMITS.deliveryBytes);
  if (!body) return answer(413, `A delivery is at most ${LIMITS.deliveryBytes / 1024 ** 2} MB.`);
  const delivery = readDelivery(request.headers, body.toString());
  const links = await addressees(engine, delivery);
  if (!links)
    return answer(401, "The signature fits no webhook secret of this install. Enter the secret again.");
  const { hint } = delivery;
  if (!hint || !links.length) return answer(200, "Ignored: it is about no repository of a project.");
  const id = delivery.id ?? randomUUID();
  for (const { projectId } of links) await transact(engine, (change) => store(change, projectId, id, hint));
  return answer(202, "Stored.");
}

/** The projects that it may speak to; null if it is signed by nobody. A project's own secret reaches only that project. */
async function addressees(engine: Engine, delivery: Delivery): Promise<ForgeLink[] | null> {
  const { db, secrets } = engine;
  const repositoryId = delivery.hint?.repositoryId;
  const [app, links] = await Promise.all([
    db.githubApp.findFirst(),
    repositoryId ? db.forgeLink.findMany({ where: { repositoryId } }) : [],
  ]);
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

async function store(
  change: Change,
  projectId: string,
  id: string,
  { event, about, comment }: Hint,
): Promise<void> {
  const { tx } = change;
  const pulls =
    "pull" in about || "commit" in about
      ? await tx.pullRequest.findMany({
          where: {
            task: { projectId },
            state: "open",
            ...("pull" in about
              ? { number: about.pull }
              : { OR: [{ head: about.commit }, { pushedHead: about.commit }] }),
          },
          select: { taskId: true },
        })
      : [];
  const taskId = pulls[0]?.taskId ?? null;
  const outcome = taskId || "issue" in about ? null : whyIdle(about);
  const { count } = await tx.delivery.createMany({
    data: { projectId, id, event, taskId, comment, outcome, receivedAt: change.now },
    skipDuplicates: true,
  });
  if (!count) return;
  for (const pull of pulls) await askToTend(change, pull.taskId);
  if ("issue" in about) await change.owe("forge.issues", projectId);
  change.signal(topics.project(projectId));
}

function whyIdle(about: Exclude<Hint["about"], { issue: number }>): string {
  if ("nothing" in about) return about.nothing;
  return "pull" in about
    ? `#${about.pull} is not the open pull request of a task.`
    : `${about.commit.slice(0, 7)} is not the head of a task's pull request.`;
}
