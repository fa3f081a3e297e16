import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam } from "../access/scope";
import type { Engine } from "../engine";
import type { modelKeyInput } from "./set-model-key";

export async function removeModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof modelKeyInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  await engine.db.modelKey.deleteMany({ where: { teamId: team.id, provider: input.provider } });
}
