import { generateDeployKey } from "@lazy/git/deploy-key";
import type { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, type teamInput } from "../access/scope";
import { audit } from "../audit/record";
import type { Engine } from "../engine";
import { transact } from "../transact";

export async function createDeployKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<{ id: string; public_key: string }> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const { publicKey, privateKey } = await generateDeployKey(`lazy-${team.slug}`);
  const sealedPrivateKey = engine.secrets.seal(privateKey, team.id);
  return transact(engine, async (change) => {
    const { id } = await change.tx.deployKey.create({
      data: { teamId: team.id, publicKey, sealedPrivateKey },
    });
    await audit(change, { team }, caller, "key.set", "a deploy key");
    return { id, public_key: publicKey };
  });
}
