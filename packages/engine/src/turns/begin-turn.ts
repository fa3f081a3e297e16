import type { AgentProfile } from "@lazy/core/settings/agents";
import type { Prisma, Task } from "@lazy/db/client";
import { type By, changeTask } from "../tasks/change-task";
import type { Change } from "../transact";

type NewTurn = {
  teamId: string;
  profile: AgentProfile;
  by: By & { userId: string };
  /** What else changes on the task. */
  set: Prisma.TaskUncheckedUpdateInput;
};

/** Records a turn on a locked task, and rings for a runner. */
export async function beginTurn(
  change: Change,
  task: Task,
  { teamId, profile, by, set }: NewTurn,
): Promise<{ task: Task; turnId: string }> {
  const { tx, now } = change;
  const taskId = task.id;
  const { name: agent, harness, model, effort, command } = profile;
  const sequence = (await tx.turn.count({ where: { taskId } })) + 1;
  const turn = await tx.turn.create({
    data: {
      taskId,
      sequence,
      actor: by.actor,
      ownerId: by.userId,
      agent,
      harness,
      model,
      effort,
      command,
      queuedAt: now,
    },
    select: { id: true },
  });
  const run = await tx.run.create({
    data: { teamId, taskId, turnId: turn.id, createdAt: now },
    select: { id: true },
  });
  await change.owe("run.ring", run.id);
  const working = await changeTask(
    change,
    task,
    { kind: "turn_queued", by },
    { ...set, agent, status: "working" },
  );
  return { task: working, turnId: turn.id };
}
