import type { Origin } from "@lazy/core/access/origin";
import { assertCredentialFits } from "@lazy/core/access/origin-credential";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import type { Engine } from "../../kernel/engine";

/** A git URL or a path on the server. */
export const originInput = z
  .string()
  .max(LIMITS.addressChars, `the limit is ${LIMITS.addressChars} characters`);

type Given = { token?: string | null | undefined; deploy_key_id?: string | null | undefined };

/** Checks the credential that a person gave for an origin, and returns it as a project stores it. */
export async function sealCredential(
  engine: Engine,
  teamId: string,
  origin: Origin | null,
  { token, deploy_key_id: keyId }: Given,
): Promise<{ sealedOriginToken: string | null; deployKeyId: string | null }> {
  assertCredentialFits(origin, { token: Boolean(token), key: Boolean(keyId) });
  if (keyId && !(await engine.db.deployKey.count({ where: { id: keyId, teamId } })))
    throw new LazyError("not_found", "Deploy key not found in this team. Generate a new one.");
  return { sealedOriginToken: token ? engine.secrets.seal(token, teamId) : null, deployKeyId: keyId ?? null };
}
