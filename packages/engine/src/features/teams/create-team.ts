import { newTeamNameSchema } from "@lazy/core/access/names";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { isUniqueViolation } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { isMapped } from "./mapped";

export const createTeamInput = z.object({ team: newTeamNameSchema });

export async function createTeam(
  engine: Engine,
  caller: Person,
  { team: slug }: z.infer<typeof createTeamInput>,
): Promise<{ slug: string }> {
  // Limited, because each team gets a share of the runners.
  const owned = await engine.db.membership.count({ where: { userId: caller.userId, role: "owner" } });
  if (owned >= LIMITS.teamsOwned && !caller.isOperator)
    throw new LazyError(
      "over_limit",
      `You own ${owned} teams, which is the limit. Delete or hand over one first.`,
    );
  const taken = new LazyError("taken", `The name ${slug} is taken. Choose another.`);
  if (!caller.isOperator && isMapped(engine.env, slug)) throw taken;
  try {
    await engine.db.team.create({
      data: { slug, members: { create: { userId: caller.userId, role: "owner" } } },
    });
    return { slug };
  } catch (error) {
    if (isUniqueViolation(error)) throw taken;
    throw error;
  }
}
