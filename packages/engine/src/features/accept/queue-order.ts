import type { Prisma } from "@lazy/db/client";

/** The accepts that wait to land on a target, without those that the forge's own queue has taken. */
export function queueOf(projectId: string, target: string): Prisma.AcceptWhereInput {
  return { target, state: "landing", hasFailed: false, queuedAt: null, task: { projectId } };
}

export const IN_ORDER = [
  { begunAt: { sort: "asc", nulls: "last" } },
  { createdAt: "asc" },
  { serial: "asc" },
] satisfies Prisma.AcceptOrderByWithRelationInput[];
