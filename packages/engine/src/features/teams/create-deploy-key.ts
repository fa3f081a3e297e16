import { LazyError } from "@lazy/core/errors";
import { generateSshKey } from "@lazy/git/ssh-key";
import type { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import {
  findProject,
  findTeam,
  type projectInput,
  type TeamScope,
  type teamInput,
} from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";

type NewKey = { id: string; public_key: string };

export async function createDeployKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<NewKey> {
  return generate(engine, caller, await findTeam(engine, caller, input.team, "administer"));
}

/** For a project's own admins. The project uses the key once its origin is changed to it. */
export async function createProjectDeployKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<NewKey> {
  return generate(engine, caller, await findProject(engine, caller, input.project, "administer"));
}

async function generate(engine: Engine, caller: Person, scope: TeamScope): Promise<NewKey> {
  const { team } = scope;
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
    await audit(change, scope, caller, "key.set", "a deploy key");
    return { id, public_key: publicKey };
  });
}
