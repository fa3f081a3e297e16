import { LIMITS } from "@lazy/core/limits";
import type { Ref } from "@lazy/core/tasks/views";
import { lineInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../kernel/access/caller";
import { visibleProjects } from "../kernel/access/visible";
import type { Engine } from "../kernel/engine";
import { projectName } from "../kernel/places";

const FOUND = 20;

export const findAnywhereInput = z.object({ query: lineInput(LIMITS.searchChars) });

/** The tasks, in any of the caller's projects, whose code or goal has all these words. The latest to change come first. */
export async function findAnywhere(
  engine: Engine,
  caller: Person,
  { query }: z.infer<typeof findAnywhereInput>,
): Promise<(Ref & { project: string })[]> {
  const names = new Map(
    (await visibleProjects(engine, caller)).map((scope) => [scope.project.id, projectName(scope)]),
  );
  const words = query.split(" ").slice(0, LIMITS.searchTerms);
  const tasks = await engine.db.task.findMany({
    where: {
      projectId: { in: [...names.keys()] },
      AND: words.map((word) => {
        // Prisma passes the wildcards of LIKE through.
        const has = { contains: word.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" } as const;
        return { OR: [{ code: has }, { goal: has }] };
      }),
    },
    select: { id: true, code: true, goal: true, status: true, projectId: true },
    orderBy: { updatedAt: "desc" },
    take: FOUND,
  });
  return tasks.map(({ projectId, ...task }) => ({ ...task, project: names.get(projectId) ?? "" }));
}
