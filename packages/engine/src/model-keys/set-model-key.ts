import { LIMITS } from "@lazy/core/limits";
import { secretInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, teamInput } from "../access/scope";
import type { Engine } from "../engine";
import { providerAccess } from "./model-access";
import { testKey } from "./test-key";

/** The part of the URL before `/v1`; people paste it with and without. */
const endpointInput = z
  .string()
  .trim()
  .max(LIMITS.addressChars)
  .transform((text, context) => {
    if (text === "") return null;
    const url = URL.parse(text);
    if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) {
      return url.origin + url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, "");
    }
    context.addIssue({
      code: "custom",
      message: "give an http or https URL, with no password or query in it",
    });
    return z.NEVER;
  });

export const setModelKeyInput = teamInput.extend({ key: secretInput, endpoint: endpointInput.nullish() });

export async function setModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof setModelKeyInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const place = { endpoint: input.endpoint ?? null, setByOperator: caller.isOperator };
  await testKey(await providerAccess(engine, { key: input.key, ...place }));
  const teamId_provider = { teamId: team.id, provider: "anthropic" } as const;
  const stored = {
    ...place,
    sealedKey: engine.secrets.seal(input.key, team.id),
    hint: input.key.length >= 16 ? input.key.slice(-4) : "",
  };
  await engine.db.modelKey.upsert({
    where: { teamId_provider },
    create: { ...teamId_provider, ...stored },
    update: stored,
  });
}
