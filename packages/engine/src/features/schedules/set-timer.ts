import type { Prisma, Schedule } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import { topics } from "../../kernel/topics";

type Named = Pick<Schedule, "id" | "projectId">;

/** Sets when a schedule is next due, or with null pauses it. Its one job is replaced in the same transaction. */
export async function setTimer(
  change: Change,
  { id, projectId }: Named,
  nextAt: Date | null,
  more: Prisma.ScheduleUncheckedUpdateInput = {},
): Promise<void> {
  const data = { nextAt, problem: null, ...more };
  await change.tx.schedule.update({ where: { id }, data, select: { id: true } });
  await change.tx.outbox.deleteMany({ where: { job: "schedule.fire", subjectId: id } });
  if (nextAt) await change.enqueue("schedule.fire", id, nextAt);
  change.signal(topics.project(projectId));
}

/** Pauses the running schedules of someone who can no longer start the team's tasks. */
export async function pauseForLeaver(change: Change, teamId: string, ownerId: string): Promise<void> {
  const owned = await change.tx.schedule.findMany({
    where: { ownerId, project: { teamId }, nextAt: { not: null } },
    select: { id: true, projectId: true },
  });
  const problem =
    "It is paused, because its owner can no longer start tasks here. Resume it to make it yours.";
  for (const schedule of owned) await setTimer(change, schedule, null, { problem });
}
