import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, type teamInput } from "../access/scope";
import type { Engine } from "../engine";

export async function removeModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  await engine.db.modelKey.deleteMany({ where: { teamId: team.id } });
}
