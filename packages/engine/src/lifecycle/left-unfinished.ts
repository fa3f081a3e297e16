import { ANSWERED } from "@lazy/core/tasks/raised-items";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import { lockTask } from "../kernel/locks";
import type { Task } from "../kernel/task";
import { addArrival } from "./arrivals";
import { changeTask } from "./change-task";
import { clearTaskSpendHalts } from "./family";
import { addInput, liveWorkTurn } from "./inputs";

/**
 * When a parent finishes, it records the children that move up.
 * Each gets the answers to the items about it as notes.
 */
async function leaveUnfinished(
  change: Change,
  parent: Task,
  children: Pick<Task, "id" | "code">[],
): Promise<void> {
  if (children.length === 0) return;
  const { tx } = change;
  const leftUnfinished = [...new Set([...parent.leftUnfinished, ...children.map(({ id }) => id)])];
  await tx.task.update({ where: { id: parent.id }, data: { leftUnfinished }, select: { id: true } });

  const idOf = new Map(children.map(({ id, code }) => [code, id]));
  const answered = await tx.raisedItem.findMany({
    where: { taskId: parent.id, status: { in: ANSWERED }, about: { in: [...idOf.keys()] } },
    select: { id: true, about: true },
    orderBy: { serial: "asc" },
  });
  for (const item of answered) {
    const taskId = idOf.get(item.about ?? "");
    const answer = await tx.turnInput.findFirst({ where: { taskId: parent.id, raisedItemId: item.id } });
    if (!taskId || !answer) continue;
    const { text, createdAt } = answer;
    // If the driver has sent the child back since it read the answer, the child already got the answer that
    // way.
    const isPassedOn =
      answer.heardInTurn !== null &&
      (await tx.turn.count({ where: { taskId, kind: { in: WORK_OR_PLAN }, queuedAt: { gt: createdAt } } }));
    if (isPassedOn) continue;
    const dueInTurn = await liveWorkTurn(change, taskId);
    await addInput(change, answer, { taskId, kind: "note", text, createdAt, dueInTurn });
  }
}

/**
 * When a task finishes, its unfinished children take its place.
 * Each keeps its base, and so has only its own work.
 */
export async function moveChildrenUp(change: Change, parent: Task, by: By): Promise<void> {
  const children = await change.tx.task.findMany({
    where: { parentId: parent.id, status: { notIn: FINISHED_STATUSES } },
    select: { id: true, code: true },
  });
  await leaveUnfinished(change, parent, children);
  for (const { id } of children) {
    const place = { parentId: parent.parentId, target: parent.target };
    if (!parent.parentId) await clearTaskSpendHalts(change, { id });
    const moved = await changeTask(change, await lockTask(change, id), { kind: "moved_up", by }, place);
    await addArrival(change, moved, by, "moved");
  }
}
