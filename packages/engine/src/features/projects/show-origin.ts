import type { OriginCredential } from "@lazy/core/access/origin-credential";
import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";

export type OriginView = {
  /** Null if Lazy hosts the repository. */
  origin: string | null;
  credential: OriginCredential;
  /** The deploy key's public half. */
  public_key: string | null;
};

export async function originView({ db }: Engine, id: string): Promise<OriginView> {
  const { origin, sealedOriginToken, deployKey, forgeLink } = await db.project.findUniqueOrThrow({
    where: { id },
    include: { deployKey: true, forgeLink: true },
  });
  const overHttp = forgeLink && origin?.startsWith("http") ? "forge" : sealedOriginToken ? "token" : null;
  return {
    origin,
    credential: deployKey ? "deploy_key" : overHttp,
    public_key: deployKey?.publicKey ?? null,
  };
}

export async function showOrigin(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<OriginView> {
  return originView(engine, (await findProject(engine, caller, input.project, "read")).project.id);
}
