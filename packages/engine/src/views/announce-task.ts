import { isWorthNotifying, type Notice } from "@lazy/core/notifications/notice";
import { lastSteerer } from "../connections/model-access";
import { whoCanSteer } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";
import { taskUrl } from "../kernel/places";
import { transact } from "../kernel/transact";
import { inboxOf } from "./inbox";

/**
 * Notifies the project's webhook, the task's owner and whoever last steered it: once for each turn and need,
 * or for each refused accept.
 */
export async function announceTask(engine: Engine, taskId: string): Promise<"done"> {
  const { db } = engine;
  const task = await db.task.findUnique({
    where: { id: taskId },
    select: {
      ownerId: true,
      parentId: true,
      project: { include: { team: true, webhook: true } },
      accepts: { select: { id: true, userId: true }, orderBy: { createdAt: "desc" }, take: 1 },
      _count: { select: { turns: { where: { kind: { not: "ask" } } } } },
    },
  });
  if (!task) return "done";
  const { project } = task;
  const scope = { team: project.team, project };
  // The parent is read too, since it decides whether a driver handles the task.
  const items = await inboxOf(engine, [scope], { id: { in: [taskId, task.parentId ?? taskId] } });
  const item = items.find(({ id }) => id === taskId);
  if (!item || !isWorthNotifying(item.need)) return "done";

  const { code, goal, need, detail } = item;
  const url = taskUrl(engine, scope, code);
  const notice: Notice = { project: item.project, task: code, goal, need, detail, url };
  const refused = need === "refused" ? task.accepts[0] : undefined;
  const concerned = [task.ownerId, refused?.userId ?? (await lastSteerer(engine, taskId)) ?? task.ownerId];
  const people = engine.env.mail ? await whoCanSteer(db, project.teamId, concerned) : [];
  const receivers = [
    ...people.filter(({ wantsMail }) => wantsMail).map(({ id }) => id),
    ...(project.webhook ? [null] : []),
  ];
  const announced = `${refused?.id ?? task._count.turns}:${need}`;
  await transact(engine, async (change) => {
    const { tx, now } = change;
    // Raw SQL, which leaves `updatedAt`, and so the task's place in the inbox, alone.
    const isNews = await tx.$executeRaw`
      UPDATE "Task" SET announced = ${announced} WHERE id = ${taskId}::uuid AND announced IS DISTINCT FROM ${announced}`;
    for (const userId of isNews ? receivers : []) {
      const { id } = await tx.notification.create({ data: { taskId, userId, notice, createdAt: now } });
      await change.enqueue("notification.send", id);
    }
  });
  return "done";
}
