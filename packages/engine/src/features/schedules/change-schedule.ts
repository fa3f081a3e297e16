import { nextTime } from "@lazy/core/schedules/cron";
import type { Schedule } from "@lazy/db/client";
import type { z } from "zod";
import { act } from "../../kernel/access/act";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { enqueueUploadSweep } from "../../kernel/files/uploads";
import { scheduleIn, type scheduleInput } from "./find-schedule";
import { setTimer } from "./set-timer";

type Operation = (
  engine: Engine,
  caller: Person,
  input: z.infer<typeof scheduleInput>,
) => Promise<{ id: string }>;

function changing(
  verb: "paused" | "resumed" | "deleted",
  write: (change: Change, schedule: Schedule, caller: Person) => Promise<void>,
): Operation {
  return async (engine, caller, input) => {
    const scope = await findProject(engine, caller, input.project, "steer");
    return act(engine, caller, scope, async (change, by) => {
      const schedule = await scheduleIn(change.tx, scope.project.id, input.name);
      await write(change, schedule, caller);
      await audit(change, scope, by, `schedule.${verb}`, schedule.name);
      return { id: schedule.id };
    });
  };
}

export const pauseSchedule = changing("paused", (change, schedule) => setTimer(change, schedule, null));

/** The order is then the caller's own. Runs that the pause left out are not made up. */
export const resumeSchedule = changing("resumed", async (change, schedule, { userId, actor }) => {
  if (schedule.nextAt) return;
  await setTimer(change, schedule, nextTime(schedule, change.now), {
    ownerId: userId,
    actor,
  });
});

/** Its tasks stay. */
export const deleteSchedule = changing("deleted", async (change, schedule) => {
  await setTimer(change, schedule, null);
  await change.tx.schedule.delete({ where: { id: schedule.id } });
  await enqueueUploadSweep(change, schedule.projectId);
});
