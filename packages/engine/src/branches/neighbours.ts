import { LazyError } from "@lazy/core/errors";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { Prisma, Transaction } from "@lazy/db/client";
import type { Change } from "../kernel/change";

// Several projects, of several teams, can work on one repository. A branch of it has at most one task in all.

export const TAKEN_ELSEWHERE = "taken_elsewhere";

/** The other projects that are connected to the same repository, or are the same team's and have its origin. */
export async function neighboursOf(db: Transaction, id: string): Promise<{ id: string; teamId: string }[]> {
  const { teamId, origin, forgeLink } = await db.project.findUniqueOrThrow({
    where: { id },
    select: { teamId: true, origin: true, forgeLink: { select: { apiUrl: true, repositoryId: true } } },
  });
  if (origin === null) return [];
  const same: Prisma.ProjectWhereInput[] = [{ teamId, origin }, ...(forgeLink ? [{ forgeLink }] : [])];
  return db.project.findMany({ where: { id: { not: id }, OR: same }, select: { id: true, teamId: true } });
}

/** Those of the origin's branches that a task of another project has pushed, or follows. */
export async function takenElsewhere(db: Transaction, projectId: string, names: string[]): Promise<string[]> {
  const taken = await db.branch.findMany({
    where: {
      projectId: { in: (await neighboursOf(db, projectId)).map(({ id }) => id) },
      OR: [
        { name: { in: names }, adoptedName: null, originHead: { not: null } },
        {
          adoptedName: { in: names },
          task: { OR: [{ status: { notIn: FINISHED_STATUSES } }, { pullState: { not: null } }] },
        },
      ],
    },
    select: { name: true, adoptedName: true },
  });
  return taken.map(({ name, adoptedName }) => adoptedName ?? name);
}

/** The refusal names no team, project or task. */
export async function assertNotTakenElsewhere(
  db: Transaction,
  projectId: string,
  names: string[],
): Promise<void> {
  const [name] = await takenElsewhere(db, projectId, names);
  if (!name) return;
  const message = `${name} has a task already, outside this project, and two agents must not share a branch. Push its commits to a new branch, and adopt that.`;
  throw new LazyError("taken", message, { reasons: [{ code: TAKEN_ELSEWHERE, message }] });
}

/** Call this in the transaction that makes a task follow the branch, so that of two projects only one can. */
export async function claimBranch({ tx }: Change, projectId: string, name: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('adopted branches'), hashtext(${name}))`;
  await assertNotTakenElsewhere(tx, projectId, [name]);
}
