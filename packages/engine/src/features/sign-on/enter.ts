import { LazyError } from "@lazy/core/errors";
import { refreshExpiryOf } from "@lazy/core/sign-on/bounds";
import { type Claims, readProfile } from "@lazy/core/sign-on/claims";
import type { Intent } from "@lazy/core/sign-on/intent";
import { isUniqueViolation } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { SignOnSettings } from "../../kernel/sign-on-env";
import { transact } from "../../kernel/transact";
import { takeResetLink } from "../accounts/passwords";
import { redeem } from "../teams/invitations";
import { admit } from "./admit";
import { type Provider, type Tokens, withUserinfo } from "./provider";
import { lockIdentity, recordClaims } from "./record-claims";

/** `signedInAs` is whose session the browser already has. */
export type Arrival = Tokens & { intent: Intent; signedInAs: string | null };

/**
 * Finds, links or makes the account of someone whom the provider has confirmed. `team` is the one they joined.
 * An address never finds an account: whoever registered it here may be a stranger who still holds it.
 */
export async function enterWithSignOn(
  engine: Engine,
  provider: Provider,
  arrival: Arrival,
): Promise<{ userId: string; team: string | null }> {
  const { intent, refreshToken } = arrival;
  const claims = await withUserinfo(provider, arrival.claims, arrival.accessToken);
  const login = { issuer: provider.server.issuer, subject: arrival.claims.sub };
  const known = await engine.db.signOnIdentity.findUnique({ where: { issuer_subject: login } });
  const isLinking = intent.kind === "link" || intent.kind === "move";
  const account = known || isLinking ? null : await admit(engine, provider, claims, intent);

  return transact(engine, async (change) => {
    const { tx, now } = change;
    const owner = await tx.signOnIdentity.findUnique({ where: { issuer_subject: login } });
    const userId = isLinking
      ? await accountToLink(change, arrival)
      : (owner?.userId ?? (account && (await tx.user.create({ data: account })).id));
    if (!userId) throw changedMeanwhile();
    if (owner && owner.userId !== userId)
      throw new LazyError(
        "taken",
        "That login is linked to another account here. Sign in to that one, or choose another login at the provider.",
      );
    const before = await lockIdentity(change, userId);
    const isSame = before?.issuer === login.issuer && before.subject === login.subject;
    if (!isSame && owner && !isLinking) throw changedMeanwhile();
    if (!isSame) await tx.signOnIdentity.deleteMany({ where: { userId } });

    const grant = refreshToken && {
      sealedRefreshToken: engine.secrets.seal(refreshToken, userId),
      refreshExpiresAt: refreshExpiryOf(arrival.answer, now),
      clientId: provider.clientId,
    };
    await saveLink(change, provider, { ...login, userId, ...grant }, claims, isSame);
    const joined = intent.kind === "join" ? await redeem(tx, intent.token, userId, now) : null;
    return { userId, team: joined?.team ?? null };
  }).catch((error: unknown) => {
    throw isUniqueViolation(error) ? changedMeanwhile() : error;
  });
}

function changedMeanwhile(): LazyError {
  return new LazyError("busy", "Your account changed while you were signing in. Try again.");
}

async function accountToLink(change: Change, { intent, signedInAs }: Arrival): Promise<string> {
  if (intent.kind === "move") return takeResetLink(change, intent.token);
  if (signedInAs) return signedInAs;
  throw new LazyError("unauthenticated", "You were signed out meanwhile. Sign in, then link it again.");
}

async function saveLink(
  change: Change,
  settings: SignOnSettings,
  link: { userId: string; issuer: string; subject: string },
  claims: Claims,
  isSame: boolean,
): Promise<void> {
  const { tx, now } = change;
  const { userId } = link;
  const { email, name } = readProfile(claims);
  const dueAt = new Date(now.getTime() + settings.recheckMs);
  // Google gives a refresh token only the first time, so a sign-in without one keeps the stored one.
  const data = { ...link, login: email ?? name, dueAt };
  const identity = await tx.signOnIdentity.upsert({
    where: { userId },
    create: { ...data, confirmedAt: now },
    update: data,
  });
  await recordClaims(change, settings, identity, { claims, how: isSame ? "sign_in" : "link" });
  await tx.outbox.deleteMany({ where: { job: "signOn.recheck", subjectId: userId } });
  await change.enqueue("signOn.recheck", userId, dueAt);
}
