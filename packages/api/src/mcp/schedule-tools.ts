import type { ScheduleView } from "@lazy/core/schedules/views";
import {
  deleteSchedule,
  pauseSchedule,
  resumeSchedule,
} from "@lazy/engine/features/schedules/change-schedule";
import { editSchedule, editScheduleInput } from "@lazy/engine/features/schedules/edit-schedule";
import { scheduleInput } from "@lazy/engine/features/schedules/find-schedule";
import { runSchedule } from "@lazy/engine/features/schedules/run-schedule";
import { saveSchedule, saveScheduleInput } from "@lazy/engine/features/schedules/save-schedule";
import { type Person, requireCaller } from "@lazy/engine/kernel/access/caller";
import { projectInput } from "@lazy/engine/kernel/access/scope";
import type { Engine } from "@lazy/engine/kernel/engine";
import { listSchedules, showSchedule } from "@lazy/engine/views/schedule-views";
import { summariseTask } from "@lazy/engine/views/show-task";
import type { z } from "zod";
import { lean, standing } from "./lean-answers";
import { type Json, type Tool, tool } from "./tool";

const RUNS_TOLD = 3;

function forBuilder<Schema extends z.ZodObject>(
  name: string,
  schema: Schema,
  run: (engine: Engine, caller: Person, input: z.output<Schema>) => Promise<Json>,
  description: string,
): Tool {
  return tool(
    name,
    ["builder"],
    schema,
    ({ engine, caller }, input) => run(engine, requireCaller(caller, "person"), input),
    description,
  );
}

function leanSchedule({ project: _, version: __, runs, ...schedule }: ScheduleView): Json {
  const told = runs.slice(0, RUNS_TOLD).map(({ at, outcome, reason, task }) => ({
    ...lean({ at, outcome, reason }),
    ...standing(task ?? undefined),
  }));
  return lean({ ...schedule, runs: told });
}

const thenShow =
  <Input extends z.infer<typeof scheduleInput>>(
    operation: (engine: Engine, caller: Person, input: Input) => Promise<unknown>,
  ) =>
  async (engine: Engine, caller: Person, input: Input) => {
    await operation(engine, caller, input);
    return leanSchedule(await showSchedule(engine, caller, input));
  };

export const SCHEDULE_TOOLS: Tool[] = [
  forBuilder(
    "lazy_schedule_create",
    saveScheduleInput,
    thenShow(saveSchedule),
    "Have a new task created and started at set times, in the person's name. Each run spends money, so ask them first.",
  ),
  forBuilder(
    "lazy_schedule_edit",
    editScheduleInput,
    thenShow(editSchedule),
    "Change what you give of a schedule, which makes it the person's own.",
  ),
  forBuilder(
    "lazy_schedule_list",
    projectInput,
    async (engine, caller, input) => ({
      schedules: (await listSchedules(engine, caller, input)).map(leanSchedule),
    }),
    "List the project's schedules, with their next and last runs.",
  ),
  forBuilder(
    "lazy_schedule_run",
    scheduleInput,
    async (engine, caller, input) => {
      const { task_id: task } = await runSchedule(engine, caller, input);
      return standing(await summariseTask(engine, caller, { project: input.project, task }));
    },
    "Make one run of a schedule now.",
  ),
  forBuilder("lazy_schedule_pause", scheduleInput, thenShow(pauseSchedule), "Pause a schedule."),
  forBuilder(
    "lazy_schedule_resume",
    scheduleInput,
    thenShow(resumeSchedule),
    "Resume a schedule, which makes it the person's own.",
  ),
  forBuilder(
    "lazy_schedule_delete",
    scheduleInput,
    (engine, caller, input) => deleteSchedule(engine, caller, input).then(() => ({ deleted: true })),
    "Delete a schedule. Its tasks stay.",
  ),
];
