import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { timezoneInput } from "@lazy/core/schedules/cron";
import { describeIssues, referenceInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { scheduleIn, scheduleInput, uploadsOf } from "./find-schedule";
import { taskOf } from "./make-run";
import { saveSchedule, saveScheduleInput } from "./save-schedule";

const { prompt, type, tags } = saveScheduleInput.shape;

export const editScheduleInput = saveScheduleInput
  .omit({ replace: true, seen_version: true })
  // Without their defaults, so that a field which is left out stays as it is.
  .extend({ prompt: prompt.unwrap(), type: type.unwrap(), tags: tags.unwrap(), timezone: timezoneInput })
  .partial()
  .extend({
    ...scheduleInput.shape,
    remove_attachments: z.array(referenceInput).max(LIMITS.attachments).optional().describe("By name."),
  });

/** Changes only what is given. `attachments` are added to those that it has. */
export async function editSchedule(
  engine: Engine,
  caller: Person,
  { remove_attachments: removed = [], ...input }: z.infer<typeof editScheduleInput>,
): Promise<{ id: string }> {
  const { project } = await findProject(engine, caller, input.project, "steer");
  const schedule = await scheduleIn(engine.db, project.id, input.name);
  const { name, cron, timezone, version } = schedule;
  const files = await uploadsOf(engine.db, schedule);
  const unknown = removed.find((one) => !files.some((file) => file.name === one));
  if (unknown) throw new LazyError("not_found", `The schedule ${name} has no attachment named ${unknown}.`);
  const kept = files.filter((file) => !removed.includes(file.name)).map(({ id }) => id);
  const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined));
  const { data, error } = saveScheduleInput.safeParse({
    ...{ ...taskOf(schedule), cron, timezone, ...given, name },
    attachments: [...kept, ...(input.attachments ?? [])],
  });
  if (!data) throw new LazyError("invalid", describeIssues(error));
  return saveSchedule(engine, caller, { ...data, replace: true, seen_version: version });
}
