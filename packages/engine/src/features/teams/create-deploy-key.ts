import { LazyError } from "@lazy/core/errors";
import { generateSshKey } from "@lazy/git/ssh-key";
import type { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findTeam, type teamInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";

export async function createDeployKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<{ id: string; public_key: string }> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const pair = await generateSshKey(`lazy-${team.slug}`);
  if (!pair)
    throw new LazyError(
      "origin_unreachable",
      "This server has no SSH client. Ask the operator to install OpenSSH, or use an https origin with an access token.",
    );
  const { publicKey, privateKey } = pair;
  const sealedPrivateKey = engine.secrets.seal(privateKey, team.id);
  return transact(engine, async (change) => {
    const { id } = await change.tx.deployKey.create({
      data: { teamId: team.id, publicKey, sealedPrivateKey },
    });
    await audit(change, { team }, caller, "key.set", "a deploy key");
    return { id, public_key: publicKey };
  });
}
