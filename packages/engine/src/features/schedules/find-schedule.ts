import { LazyError } from "@lazy/core/errors";
import { referenceInput } from "@lazy/core/text/inputs";
import { nameSome } from "@lazy/core/text/name-some";
import type { Schedule, Transaction, Upload } from "@lazy/db/client";
import { projectInput } from "../../kernel/access/scope";
import type { Change } from "../../kernel/change";
import { lockProject } from "../../kernel/locks";

export const scheduleInput = projectInput.extend({ name: referenceInput.describe("The schedule's name.") });

export async function scheduleIn(db: Transaction, projectId: string, name: string): Promise<Schedule> {
  const found = await db.schedule.findFirst({ where: { projectId, name: name.toLowerCase() } });
  if (found) return found;
  const all = await db.schedule.findMany({ where: { projectId }, select: { name: true } });
  const others = all.length ? `It has ${nameSome(all.map((one) => one.name))}.` : "It has none.";
  throw new LazyError("not_found", `This project has no schedule ${name}. ${others}`);
}

/** The project's lock guards a schedule against all but its owner's leaving, which the row's own lock does. */
export async function lockSchedule(
  change: Change,
  { id, projectId }: Pick<Schedule, "id" | "projectId">,
): Promise<Schedule | null> {
  await lockProject(change, projectId);
  await change.tx.$executeRaw`SELECT 1 FROM "Schedule" WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
  return change.tx.schedule.findUnique({ where: { id } });
}

export function uploadsOf(db: Transaction, { id }: Schedule): Promise<Upload[]> {
  return db.upload.findMany({ where: { schedules: { some: { id } } }, orderBy: { createdAt: "asc" } });
}
