import type { Prisma } from "@lazy/db/client";

/** The accepts that wait to land on a target. */
export function queueOf(projectId: string, target: string): Prisma.AcceptWhereInput {
  return { target, state: "landing", hasFailed: false, task: { projectId } };
}

export const IN_ORDER = [
  { begunAt: { sort: "asc", nulls: "last" } },
  { createdAt: "asc" },
  { serial: "asc" },
] satisfies Prisma.AcceptOrderByWithRelationInput[];
