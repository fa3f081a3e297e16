import { generateDeployKey } from "@lazy/git/deploy-key";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, type teamInput } from "../access/scope";
import type { Engine } from "../engine";

export async function createDeployKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<{ id: string; public_key: string }> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const { publicKey, privateKey } = await generateDeployKey(`lazy-${team.slug}`);
  const sealedPrivateKey = engine.secrets.seal(privateKey, team.id);
  const { id } = await engine.db.deployKey.create({ data: { teamId: team.id, publicKey, sealedPrivateKey } });
  return { id, public_key: publicKey };
}
