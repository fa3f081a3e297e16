import { GATE_NAME, type Hint } from "@lazy/core/forge/facts";
import { type ForgeWords, pullRef, USUAL_WORDS } from "@lazy/core/forge/words";
import { enqueueFollowAdopted } from "../../branches/adoption";
import { wordsOfProject } from "../../connections/forge-words";
import type { Change } from "../../kernel/change";
import { topics } from "../../kernel/topics";
import { enqueueReconcile } from "./enqueue-reconcile";
import { endDeliveries } from "./pending-deliveries";

export type Arrival = Hint & { id: string };

/**
 * Stores a forge's verified deliveries, and enqueues the work that they call for.
 * A repeated delivery does nothing.
 */
export async function storeDeliveries(change: Change, projectId: string, arrivals: Arrival[]): Promise<void> {
  const pulls = await pullsNamed(change, projectId, arrivals);
  const tasksOf = ({ about }: Arrival): string[] =>
    pulls
      .filter(({ number, head, pushedHead }) =>
        "pull" in about
          ? number === about.pull
          : "commit" in about && [head, pushedHead].includes(about.commit),
      )
      .map(({ taskId }) => taskId);

  const isOfNoTask = (arrival: Arrival) => "pull" in arrival.about && tasksOf(arrival).length === 0;
  const mayAsk = (arrival: Arrival) =>
    "issue" in arrival.about || (arrival.comment !== null && isOfNoTask(arrival));

  const mayNeedGate = (arrival: Arrival) =>
    "group" in arrival.about || (arrival.comment === null && isOfNoTask(arrival));
  const words = arrivals.some((one) => !tasksOf(one).length)
    ? await wordsOfProject(change.tx, projectId)
    : USUAL_WORDS;

  // Rows are locked in one order, here and below, so that two web processes cannot deadlock.
  const data = arrivals
    .toSorted((one, other) => one.id.localeCompare(other.id))
    .map((arrival) => {
      const { id, event, about, comment } = arrival;
      const [taskId = null] = tasksOf(arrival);
      const outcome = taskId || mayAsk(arrival) ? null : whyIdle(words, about);
      return { id, event, taskId, comment, outcome };
    });
  // One statement for any number of rows. Prisma would compile a new one for each batch.
  const stored = await change.tx.$queryRaw<{ id: string }[]>`
    INSERT INTO "Delivery" ("projectId", "receivedAt", id, event, "taskId", comment, outcome)
    SELECT ${projectId}::uuid, ${change.now}::timestamptz, * FROM unnest(
      ${data.map(({ id }) => id)}::text[],
      ${data.map(({ event }) => event)}::text[],
      ${data.map(({ taskId }) => taskId)}::uuid[],
      ${data.map(({ comment }) => comment)}::text[],
      ${data.map(({ outcome }) => outcome)}::text[])
    ON CONFLICT DO NOTHING RETURNING id`;
  const fresh = arrivals.filter(({ id }) => stored.some((row) => row.id === id));
  if (!fresh.length) return;
  const named = fresh.flatMap(tasksOf);
  for (const taskId of [...new Set(named)].sort()) {
    // Each delivery counts, or a burst that came in few batches would not slow the looks down.
    const asks = named.filter((id) => id === taskId).length;
    if (!(await enqueueReconcile(change, taskId, asks))) await endDeliveries(change, projectId, taskId);
  }
  if (fresh.some(mayAsk)) await change.enqueue("forge.issues", projectId);
  if (fresh.some(mayNeedGate)) await change.enqueue("forge.gates", projectId);
  if (fresh.some(isOfNoTask)) await enqueueFollowAdopted(change, projectId);
  change.signal(topics.project(projectId));
}

async function pullsNamed({ tx }: Change, projectId: string, arrivals: Arrival[]) {
  const numbers = [...new Set(arrivals.flatMap(({ about }) => ("pull" in about ? about.pull : [])))];
  const commits = [...new Set(arrivals.flatMap(({ about }) => ("commit" in about ? about.commit : [])))];
  if (!numbers.length && !commits.length) return [];
  return tx.pullRequest.findMany({
    where: {
      task: { projectId },
      state: "open",
      OR: [{ number: { in: numbers } }, { head: { in: commits } }, { pushedHead: { in: commits } }],
    },
    select: { taskId: true, number: true, head: true, pushedHead: true },
  });
}

function whyIdle(words: ForgeWords, about: Hint["about"]): string | null {
  if ("issue" in about) return null;
  if ("nothing" in about) return about.nothing;
  if ("group" in about) return `It is a merge group, which gets ${GATE_NAME} where that is required.`;
  return "pull" in about
    ? `${pullRef(words, about.pull)} is not the open ${words.pull} of a task.`
    : `${about.commit.slice(0, 7)} is not the head of a task's ${words.pull}.`;
}
