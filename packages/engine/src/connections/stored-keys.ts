import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { AUTH_SCHEMES, type Connection, usualAuth } from "@lazy/core/models/connection";
import { describeKey, type KeyView, nameKey, type SavedKey } from "@lazy/core/models/describe-key";
import { headersSchema } from "@lazy/core/models/headers";
import { MODEL_PROTOCOLS, type ModelProtocol } from "@lazy/core/models/protocols";
import { PROVIDER_NAMES, PROVIDER_PROTOCOLS, PROVIDERS } from "@lazy/core/settings/agents";
import { choice, endpointSchema } from "@lazy/core/settings/values";
import { secretInput } from "@lazy/core/text/inputs";
import { describePrice, type Price, priceSchema } from "@lazy/core/turns/prices";
import { type ModelKey, Prisma } from "@lazy/db/client";
import { z } from "zod";
import { audit } from "../kernel/access/audit";
import type { Person } from "../kernel/access/caller";
import { findProject, findTeam, type projectInput, type TeamScope } from "../kernel/access/scope";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { hintOf } from "../kernel/secrets";
import { transact } from "../kernel/transact";
import { addressOf } from "./model-access";
import { testKey } from "./test-key";

export const providerInput = z.object({
  provider: choice(PROVIDERS).default("anthropic"),
  /** Of the key that the person was shown; null for none. If another is stored by now, nothing changes. */
  expected_updated_at: z.iso.datetime().nullish(),
});

export const keyInput = providerInput.extend({
  /** Left out for an endpoint that needs none. */
  key: z
    .string()
    .overwrite((text) => text.replace(/^\s*bearer\s+/i, ""))
    .pipe(secretInput)
    .optional(),
  endpoint: z
    .string()
    .nullish()
    .transform((text) => text?.trim() || null)
    .pipe(endpointSchema.nullable()),
  /** The test finds these two, unless they are given. */
  protocol: choice(MODEL_PROTOCOLS).nullish(),
  auth: choice(AUTH_SCHEMES).nullish(),
  headers: headersSchema.optional(),
  /** The price of every model at that endpoint; null for list prices. Left out, the same endpoint keeps its own. */
  price: priceSchema.nullish(),
  /** The same for each save of one open form, so that its own saves never make it stale. */
  form_id: z.string().min(1).max(LIMITS.nameChars).optional(),
});

/** A key belongs to the named project, else to the named team, else to the caller. */
type Named = { team?: string; project?: string };

type Holder = { teamId: string } | { projectId: string } | { userId: string };

async function findHolder(
  engine: Engine,
  caller: Person,
  { team, project }: Named,
): Promise<{ holder: Holder; id: string; scope: TeamScope | null }> {
  if (project) {
    const scope = await findProject(engine, caller, project, "administer");
    return { holder: { projectId: scope.project.id }, id: scope.project.id, scope };
  }
  if (!team) return { holder: { userId: caller.userId }, id: caller.userId, scope: null };
  const scope = await findTeam(engine, caller, team, "administer");
  return { holder: { teamId: scope.team.id }, id: scope.team.id, scope };
}

function keyView(stored: ModelKey): KeyView {
  const { provider, hint, endpoint } = stored;
  const protocol = (stored.protocol as ModelProtocol | null) ?? PROVIDER_PROTOCOLS[provider][0];
  return {
    provider,
    hint,
    endpoint,
    protocol,
    auth: (stored.auth as KeyView["auth"] | null) ?? usualAuth(protocol),
    header_names: stored.headerNames,
    price: stored.price as Price | null,
    updated_at: stored.updatedAt.toISOString(),
  };
}

export async function keysOf(engine: Engine, holder: Holder): Promise<KeyView[]> {
  return (await engine.db.modelKey.findMany({ where: holder, orderBy: { provider: "asc" } })).map(keyView);
}

export function listOwnKeys(engine: Engine, { userId }: Person): Promise<KeyView[]> {
  return keysOf(engine, { userId });
}

export async function listProjectKeys(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<KeyView[]> {
  return keysOf(engine, { projectId: (await findProject(engine, caller, input.project, "read")).project.id });
}

function refuseContradictions(input: z.infer<typeof keyInput>): void {
  const { provider, key, endpoint, protocol, auth, headers, price } = input;
  const spoken = PROVIDER_PROTOCOLS[provider];
  const keyHeader = (auth ?? usualAuth(spoken[0])) === "bearer" ? "authorization" : "x-api-key";
  const fault = [
    !key && !endpoint && "key: give the key, or an endpoint that needs none.",
    protocol &&
      !spoken.includes(protocol) &&
      `protocol: a key for ${provider} speaks ${spoken.join(" or ")}.`,
    key && headers?.[keyHeader] && `headers: ${keyHeader} carries the key. Leave one of the two out.`,
    price &&
      !endpoint &&
      "price: only an endpoint has one. Give the endpoint, or set the model's price in the team's settings.",
  ].find(Boolean);
  if (fault) throw new LazyError("invalid", fault);
}

/** The protocols and schemes to try, the provider's usual ones first. */
function waysToTry(input: z.infer<typeof keyInput>): Pick<Connection, "protocol" | "auth">[] {
  const { provider, key, endpoint } = input;
  return (input.protocol ? [input.protocol] : PROVIDER_PROTOCOLS[provider]).flatMap((protocol) => {
    // Many gateways that speak Anthropic's protocol take only a bearer token.
    const schemes = key && endpoint && protocol === "messages" ? AUTH_SCHEMES : [usualAuth(protocol)];
    return (input.auth ? [input.auth] : schemes).map((auth) => ({ protocol, auth }));
  });
}

/** The lock is the holder's, since there may be no row to lock yet. */
async function lockKey(
  { tx }: Change,
  holderId: string,
  where: Holder & Pick<ModelKey, "provider">,
): Promise<ModelKey | null> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('model keys'), hashtext(${holderId}))`;
  return tx.modelKey.findFirst({ where });
}

function refuseStale(
  stored: ModelKey | null,
  expected: string | null | undefined,
  verb: "save" | "remove",
): void {
  const view = stored && keyView(stored);
  if (expected === undefined || expected === (view?.updated_at ?? null)) return;
  const news = view
    ? `Meanwhile someone has saved ${nameKey(view)} (${describeKey(view).join(", ")}).`
    : "Meanwhile someone has removed the key.";
  const next = {
    save: `Yours was not saved. Save again to ${view ? "replace theirs" : "add it"}.`,
    remove: "Nothing was removed. If that key should go too, remove it again.",
  };
  throw new LazyError("edit_conflict", `${news} ${next[verb]}`, {
    conflicts: [{ field: "updated_at", current: view?.updated_at ?? "", yours: expected ?? "" }],
  });
}

export async function setModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof keyInput> & Named,
): Promise<SavedKey> {
  const { holder, id, scope } = await findHolder(engine, caller, input);
  refuseContradictions(input);
  const { provider, key = "", endpoint, headers = {} } = input;
  const place = { provider, endpoint, setByOperator: caller.isOperator };
  const given = { ...(await addressOf(engine, place)), key, headers };
  const { connection, is_proven } = await testKey(waysToTry(input).map((way) => ({ ...given, ...way })));
  const headerNames = Object.keys(headers);
  const tested = {
    ...holder,
    ...place,
    protocol: connection.protocol,
    auth: key ? connection.auth : "none",
    sealedKey: engine.secrets.seal(key, id),
    hint: hintOf(key),
    sealedHeaders: headerNames.length ? engine.secrets.seal(JSON.stringify(headers), id) : null,
    headerNames,
    formId: input.form_id ?? null,
  };
  return transact(engine, async (change) => {
    const stored = await lockKey(change, id, { ...holder, provider });
    const isOwn = stored?.formId && stored.formId === input.form_id;
    if (!isOwn) refuseStale(stored, input.expected_updated_at, "save");
    const kept = stored?.endpoint === endpoint ? keyView(stored).price : null;
    const price = input.price === undefined ? kept : input.price;
    const data = { ...tested, price: price ?? Prisma.DbNull };
    const saved = stored
      ? await change.tx.modelKey.update({ where: { id: stored.id }, data })
      : await change.tx.modelKey.create({ data });
    const detail = [
      PROVIDER_NAMES[provider],
      endpoint && `at ${endpoint}`,
      headerNames.length && `with ${headerNames.join(" and ")}`,
      price && `for ${describePrice(price)}`,
    ];
    if (scope) await audit(change, scope, caller, "key.set", detail.filter(Boolean).join(", "));
    return { ...keyView(saved), is_proven };
  });
}

export async function removeModelKey(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof providerInput> & Named,
): Promise<void> {
  const { holder, id, scope } = await findHolder(engine, caller, input);
  await transact(engine, async (change) => {
    const stored = await lockKey(change, id, { ...holder, provider: input.provider });
    if (!stored) return;
    refuseStale(stored, input.expected_updated_at, "remove");
    await change.tx.modelKey.deleteMany({ where: { id: stored.id } });
    if (scope) await audit(change, scope, caller, "key.removed", PROVIDER_NAMES[input.provider]);
  });
}
