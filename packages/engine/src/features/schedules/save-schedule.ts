import { slugSchema } from "@lazy/core/access/names";
import { attachmentsInput } from "@lazy/core/attachments/refusals";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { cronInput, nextTime, timezoneInput } from "@lazy/core/schedules/cron";
import type { ScheduledTask } from "@lazy/core/schedules/views";
import { chooseAgent } from "@lazy/core/settings/choose-agent";
import { codeSchema } from "@lazy/core/tasks/codes";
import type { Schedule, Transaction } from "@lazy/db/client";
import { z } from "zod";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { chooseRunner } from "../../connections/choose-runner";
import { act } from "../../kernel/access/act";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findProject, type ProjectScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { enqueueUploadSweep, findUploads } from "../../kernel/files/uploads";
import { settingsOf } from "../../kernel/settings-of";
import { createTaskInput } from "../tasks/create-task";
import { findPlace, parentInput } from "../tasks/find-place";
import { uploadsOf } from "./find-schedule";
import { setTimer } from "./set-timer";

export const saveScheduleInput = createTaskInput.extend({
  name: slugSchema.describe("A short name for the schedule."),
  cron: cronInput.describe('Minute, hour, day of month, month and day of week, as in "30 2 * * mon-fri".'),
  timezone: timezoneInput.default("UTC").describe("Such as Europe/Berlin. Left out, UTC."),
  code: codeSchema.optional().describe("What each task's code begins with, if not the name."),
  parent: parentInput.optional().describe("A branch to start from and land on."),
  attachments: attachmentsInput.describe("Ids from lazy_upload. Each task gets these files."),
  /** For a form that shows all of a schedule: this takes the place of the one of that name. */
  replace: z.boolean().optional(),
  /** The version that an edit began from. The edit is refused if there is a newer one. */
  seen_version: z.int().optional(),
});

type Input = z.infer<typeof saveScheduleInput>;

/** Refuses now what would fail every run, while someone is there to be told. */
async function assertUsable(engine: Engine, caller: Person, scope: ProjectScope, task: ScheduledTask) {
  const { agent = null, model = null, effort = null } = task;
  if (agent) {
    const settings = settingsOf(engine, await refreshIfReachable(engine, scope.project));
    chooseAgent(settings, { agent, model, effort }, task.type);
  }
  const chooser = { teamId: scope.team.id, userId: caller.userId };
  await chooseRunner({ tx: engine.db, now: engine.now() }, chooser, task.runner);
  // A new subtask would wake a cluster, and would count as a person's attention to its whole tree.
  if ((await findPlace(engine, caller, scope, task.parent)).parentId)
    throw new LazyError(
      "invalid",
      `parent: ${task.parent} is a task, and a schedule never acts on a task that exists. Give a branch, or leave it out.`,
    );
}

function assertMayReplace(earlier: Schedule | null, { name, replace, seen_version }: Input): void {
  if (earlier && !replace)
    throw new LazyError(
      "taken",
      `This project already has a schedule ${name}. Choose another name, or edit it.`,
    );
  if (earlier && seen_version !== undefined && seen_version !== earlier.version)
    throw new LazyError(
      "edit_conflict",
      `Someone else has changed the schedule ${name} since you began, so nothing was saved. Compare theirs with yours, then save again.`,
    );
}

/** A schedule keeps the files that it has, whoever uploaded them. Any other must be the caller's own. */
async function findFiles(
  db: Transaction,
  owner: { projectId: string; userId: string },
  earlier: Schedule | null,
  ids: string[],
): Promise<{ id: string }[]> {
  const had = earlier ? await uploadsOf(db, earlier) : [];
  await findUploads(
    db,
    owner,
    ids.filter((id) => !had.some((one) => one.id === id)),
  );
  return ids.map((id) => ({ id }));
}

/** Whoever saves a schedule becomes its owner, so nobody's words ever run in another's name. */
export async function saveSchedule(engine: Engine, caller: Person, input: Input): Promise<{ id: string }> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const { name, cron, timezone } = input;
  const { project: _, attachments = [], ...task } = createTaskInput.parse(input);
  await assertUsable(engine, caller, scope, task);
  return act(engine, caller, scope, async (change, by) => {
    const { tx, now } = change;
    const projectId = scope.project.id;
    const where = { projectId_name: { projectId, name } };
    const earlier = await tx.schedule.findUnique({ where });
    assertMayReplace(earlier, input);
    if (!earlier && (await tx.schedule.count({ where: { projectId } })) >= LIMITS.schedules)
      throw new LazyError(
        "over_limit",
        `A project may have ${LIMITS.schedules} schedules. Delete one first.`,
      );

    const uploads = await findFiles(tx, { projectId, userId: caller.userId }, earlier, attachments);
    const { userId: ownerId, actor, limits } = caller;
    const order = { ownerId, actor, tokenOnly: limits.only, cron, timezone, task };
    const saved = await tx.schedule.upsert({
      where,
      create: { projectId, name, ...order, uploads: { connect: uploads }, createdAt: now },
      update: { ...order, uploads: { set: uploads }, version: { increment: 1 } },
    });
    if (earlier) await enqueueUploadSweep(change, projectId);
    // An edit keeps a person's pause, and a run that is due at the same times. It ends the pause of an owner who left.
    const keepsTimer =
      earlier && (earlier.nextAt ? earlier.cron === cron && earlier.timezone === timezone : !earlier.problem);
    await setTimer(change, saved, keepsTimer ? saved.nextAt : nextTime(saved, now));
    await audit(change, scope, by, "schedule.saved", `${name}: ${cron} in ${timezone}, ${task.goal}`);
    return { id: saved.id };
  });
}
