import { deferralItem, deferralTag, isCluster, isDeferred, roundsLeft } from "@lazy/core/clusters/children";
import { LazyError } from "@lazy/core/errors";
import { isFinished } from "@lazy/core/tasks/statuses";
import { withTags } from "@lazy/core/tasks/tags";
import { requiredProseInput } from "@lazy/core/text/inputs";
import type { z } from "zod";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Change, TurnEnded } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { sha256, shortId } from "../../kernel/secrets";
import type { Task } from "../../kernel/task";
import { clusterOf } from "../../lifecycle/as-child";
import { budgetOf } from "../../lifecycle/budget";
import { changeTask } from "../../lifecycle/change-task";
import { levelsBelow } from "../../lifecycle/family";
import { verdictField, withVerdict } from "../../lifecycle/journal";
import { OPEN_QUESTION } from "../../lifecycle/open-questions";
import { stopBusy } from "../../lifecycle/stop-tasks";
import { untilStopped } from "../../lifecycle/stop-turn";

export const deferChildInput = taskInput.extend({
  question: requiredProseInput.describe("For a person who has not opened the child."),
  verdict: verdictField,
});

/** Stops the child and its subtasks if they are at work or would resume, since its driver will not look at the result. */
export async function deferChild(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof deferChildInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  let stopped: string[] = [];
  const receipt = await actOn(engine, caller, scope, async (change, task, by) => {
    const cluster = await clusterOf(change.tx, task);
    if (!cluster) throw new LazyError("forbidden", `${task.code} is not the child of a cluster.`);
    if (isFinished(task.status))
      throw new LazyError("wrong_status", `${task.code} is finished, so there is nothing to defer.`);
    const data = { tags: withTags(task.tags, [deferralTag(cluster.code)]), deferralQuestion: input.question };
    const judged = await withVerdict(change, task, by, input.verdict);
    await changeTask(change, judged, { kind: "deferred", by }, data);
    stopped = await stopBusy(change, [task.id, ...(await levelsBelow(change.tx, [task.id])).flat()], by);
  });
  await untilStopped(engine, stopped);
  return receipt;
}

/** When a cluster's turn ends, in any way, raises exactly one blocking item for each deferred child. */
export async function raiseDeferrals(change: Change, cluster: Task, ended: TurnEnded): Promise<void> {
  const turn = ended.turn.sequence;
  const { tx, now } = change;
  if (!isCluster(cluster) || cluster.closeReason !== null) return;
  const children = await tx.task.findMany({
    where: { parentId: cluster.id, tags: { has: deferralTag(cluster.code) } },
    include: { budget: true, _count: { select: { turns: { where: { kind: "work" } } } } },
    orderBy: { createdAt: "asc" },
  });
  const taskId = cluster.id;
  for (const child of children.filter((candidate) => isDeferred(candidate, cluster.code))) {
    const { code, goal, deferralQuestion: question } = child;
    // An answered item is not raised again until the child has run again or the question has changed.
    const deferral = sha256(JSON.stringify([child.id, child._count.turns, question]));
    if (await tx.raisedItem.count({ where: { taskId, deferral } })) continue;
    const open = await tx.raisedItem.findMany({
      where: { taskId, ...OPEN_QUESTION },
      orderBy: { serial: "asc" },
    });
    const namesIt = (text: string) => text.split(/[^a-z0-9-]+/).includes(code);
    const lazys = open.find((item) => item.about === code && item.deferral && !item.isOwn);
    const drivers = open.find(
      (item) =>
        item.isOwn && (item.about ? item.about === code : namesIt(`${item.title} ${item.explanation}`)),
    );
    const left = roundsLeft(ended.settings, budgetOf(child).fixRounds);
    const words = deferralItem({ code, goal, question, roundsLeft: left });
    if (drivers) {
      // The driver's item may only mention the child, and ask something else.
      const isAsked = !question || `${drivers.title} ${drivers.explanation}`.includes(question);
      const explanation = isAsked
        ? undefined
        : `${drivers.explanation}\n\n${words.title} ${words.explanation}`.trim();
      await tx.raisedItem.update({ where: { id: drivers.id }, data: { about: code, deferral, explanation } });
    } else if (lazys) await tx.raisedItem.update({ where: { id: lazys.id }, data: { ...words, deferral } });
    else
      await tx.raisedItem.create({
        data: {
          id: shortId(),
          taskId,
          turn,
          blocking: true,
          isOwn: false,
          about: code,
          deferral,
          ...words,
          createdAt: now,
        },
      });
  }
}
