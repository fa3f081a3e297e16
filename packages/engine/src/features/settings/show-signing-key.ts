import type { z } from "zod";
import { signingKeyOf } from "../../branches/signing-key";
import type { Person } from "../../kernel/access/caller";
import { findProject, type projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";

/** The public half of the key, and the address that a forge matches it by. Null unless `git.sign` is on. */
export async function showSigningKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<{ public_key: string; email: string } | null> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const { git, identity } = settingsOf(engine, project);
  if (!git.sign) return null;
  return { public_key: (await signingKeyOf(engine, project.id)).publicKey, email: identity.email };
}
