import { PROVIDERS } from "@lazy/core/settings/agents";
import { choice, endpointSchema } from "@lazy/core/settings/values";
import { secretInput } from "@lazy/core/text/inputs";
import { z } from "zod";
import type { Person } from "../access/caller";
import { findTeam, teamInput } from "../access/scope";
import type { Engine } from "../engine";
import { providerAccess } from "./model-access";
import { testKey } from "./test-key";

export const modelKeyInput = teamInput.extend({ provider: choice(PROVIDERS).default("anthropic") });

export const setModelKeyInput = modelKeyInput.extend({
  key: secretInput,
  endpoint: z
    .string()
    .nullish()
    .transform((text) => text?.trim() || null)
    .pipe(endpointSchema.nullable()),
});

export async function setModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof setModelKeyInput>,
): Promise<void> {
  const { team } = await findTeam(engine, caller, input.team, "administer");
  const { provider, key } = input;
  const place = { endpoint: input.endpoint, setByOperator: caller.isOperator };
  await testKey(await providerAccess(engine, { provider, key, ...place }));
  const teamId_provider = { teamId: team.id, provider };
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
