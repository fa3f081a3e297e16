import { newTeamNameSchema } from "@lazy/core/access/names";
import { LazyError } from "@lazy/core/errors";
import { isUniqueViolation } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../access/caller";
import type { Engine } from "../engine";

export const createTeamInput = z.object({ team: newTeamNameSchema });

export async function createTeam(
  engine: Engine,
  caller: Person,
  { team: slug }: z.infer<typeof createTeamInput>,
): Promise<{ slug: string }> {
  try {
    await engine.db.team.create({
      data: { slug, members: { create: { userId: caller.userId, role: "owner" } } },
    });
    return { slug };
  } catch (error) {
    if (isUniqueViolation(error)) throw new LazyError("taken", `The name ${slug} is taken. Choose another.`);
    throw error;
  }
}
