import type { Reason } from "@lazy/core/errors";
import type { Accept, Prisma } from "@lazy/db/client";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { TASK_PARTS } from "../../kernel/task";
import { endAccepts } from "../accept/end-accept";

export const WITH_TASK = {
  task: { include: { ...TASK_PARTS, owner: true, project: true } },
} satisfies Prisma.AcceptInclude;

/** An accept that is under way, with its task. */
export type Landing = Prisma.AcceptGetPayload<{ include: typeof WITH_TASK }>;

/** How one round of an accept's job ended. */
export type Round = "later" | "checking" | "look again" | JobResult;

export async function refuse(
  engine: Engine,
  { task }: Landing,
  accepts: Accept[],
  ...reasons: Reason[]
): Promise<Round> {
  await endAccepts(engine, task.projectId, accepts, { state: "refused", reasons });
  return "look again";
}
