import {
  deleteSchedule,
  pauseSchedule,
  resumeSchedule,
} from "@lazy/engine/features/schedules/change-schedule";
import { editSchedule, editScheduleInput } from "@lazy/engine/features/schedules/edit-schedule";
import { scheduleInput } from "@lazy/engine/features/schedules/find-schedule";
import { runSchedule } from "@lazy/engine/features/schedules/run-schedule";
import { saveSchedule, saveScheduleInput } from "@lazy/engine/features/schedules/save-schedule";
import type { Person } from "@lazy/engine/kernel/access/caller";
import { projectInput } from "@lazy/engine/kernel/access/scope";
import type { Engine } from "@lazy/engine/kernel/engine";
import { listSchedules, showSchedule } from "@lazy/engine/views/schedule-views";
import { actingOnce, asPerson, person, router, send, thenShow } from "../procedures";

/** Answers with the schedule as the operation left it. */
function thenShowSchedule<Input extends { project: string; name: string }>(
  operation: (engine: Engine, caller: Person, input: Input) => Promise<{ id: string }>,
) {
  return asPerson(async (engine, caller, input: Input) => {
    await actingOnce(operation)({ ctx: { engine, caller }, input });
    return showSchedule(engine, caller, input);
  });
}

export const schedules = router({
  list: person.input(projectInput).query(asPerson(listSchedules)),
  show: person.input(scheduleInput).query(asPerson(showSchedule)),
  edit: send(editScheduleInput).mutation(thenShowSchedule(editSchedule)),
  save: send(saveScheduleInput).mutation(thenShowSchedule(saveSchedule)),
  run: send(scheduleInput).mutation(thenShow(runSchedule)),
  pause: person.input(scheduleInput).mutation(thenShowSchedule(pauseSchedule)),
  resume: person.input(scheduleInput).mutation(thenShowSchedule(resumeSchedule)),
  delete: send(scheduleInput).mutation(actingOnce(deleteSchedule)),
});
