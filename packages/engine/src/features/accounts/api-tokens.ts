import { lifetimeInput, refuseWholeAccount, TOKEN_SCOPES, type TokenLimits } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, referenceInput } from "@lazy/core/text/inputs";
import type { Prisma } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findProject, findTeam } from "../../kernel/access/scope";
import { limitsOf, TOKEN_PLACE, type TokenRow } from "../../kernel/access/token-limits";
import type { Engine } from "../../kernel/engine";
import { newToken, sha256 } from "../../kernel/secrets";
import { topics } from "../../kernel/topics";

export type TokenView = TokenLimits & {
  id: string;
  name: string;
  expired: boolean;
  created_at: string;
  last_used_at: string | null;
};

function tokenView(token: TokenRow, now: Date): TokenView {
  return {
    id: token.id,
    name: token.name,
    ...limitsOf(token),
    expired: token.expiresAt !== null && token.expiresAt <= now,
    created_at: token.createdAt.toISOString(),
    last_used_at: token.lastUsedAt?.toISOString() ?? null,
  };
}

/** A token that cannot manage the account sees and revokes only itself. */
function managedBy({ userId, limits, credential }: Person): Prisma.ApiTokenWhereInput {
  if (!refuseWholeAccount(limits, "administer")) return { userId };
  return { userId, tokenHash: sha256(credential?.secret ?? "") };
}

export async function listTokens(engine: Engine, caller: Person): Promise<TokenView[]> {
  const tokens = await engine.db.apiToken.findMany({
    where: managedBy(caller),
    include: TOKEN_PLACE,
    orderBy: { createdAt: "asc" },
  });
  return tokens.map((token) => tokenView(token, engine.now()));
}

/** Strict, because a misspelt limit would otherwise give a token that has none. */
export const createTokenInput = z.strictObject({
  name: lineInput(LIMITS.nameChars),
  scope: z.enum(TOKEN_SCOPES).optional().describe("The default is admin."),
  only: referenceInput.optional().describe("TEAM or TEAM/PROJECT. The default is all of yours."),
  expires: lifetimeInput.optional().describe("Such as 12h or 30d. The default is never."),
});

/** The token is shown only here: just its hash is stored. */
export async function createToken(
  engine: Engine,
  caller: Person,
  { name, scope, only, expires }: z.infer<typeof createTokenInput>,
): Promise<TokenView & { token: string }> {
  const place = only && (await findPlace(engine, caller, only));
  await makeRoom(engine, caller);
  const token = newToken("lazy");
  const now = engine.now();
  const expiresAt = expires ? new Date(now.getTime() + expires) : null;
  const made = await engine.db.apiToken.create({
    data: { userId: caller.userId, name, tokenHash: sha256(token), scope, expiresAt, ...place },
    include: TOKEN_PLACE,
  });
  return { ...tokenView(made, now), token };
}

async function findPlace(
  engine: Engine,
  caller: Person,
  name: string,
): Promise<{ teamId: string; projectId?: string }> {
  if (!name.includes("/")) return { teamId: (await findTeam(engine, caller, name, "read")).team.id };
  const { team, project } = await findProject(engine, caller, name, "read");
  return { teamId: team.id, projectId: project.id };
}

/** Expired tokens are kept while there is room, so that a call with one is told why it fails. */
async function makeRoom({ db, now }: Engine, { userId }: Person): Promise<void> {
  if ((await db.apiToken.count({ where: { userId } })) < LIMITS.tokens) return;
  if ((await db.apiToken.deleteMany({ where: { userId, expiresAt: { lte: now() } } })).count) return;
  throw new LazyError(
    "over_limit",
    `You have ${LIMITS.tokens} tokens, which is the limit. Revoke some first.`,
  );
}

export const revokeTokenInput = z.object({ id: z.uuid() });

export async function revokeToken(
  engine: Engine,
  caller: Person,
  { id }: z.infer<typeof revokeTokenInput>,
): Promise<void> {
  const { count } = await engine.db.apiToken.deleteMany({ where: { id, ...managedBy(caller) } });
  if (count === 0) throw new LazyError("not_found", "Token not found. It may have been revoked already.");
  engine.signals.publish([topics.access(caller.userId)]);
}
