import { isLazyError, messageOf, unlessExpected } from "@lazy/core/errors";
import { lapsed, mayHaveRunOut, refreshExpiryOf, SESSION_BOUND_MS } from "@lazy/core/sign-on/bounds";
import type { SignOnIdentity } from "@lazy/db/client";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import type { JobResult } from "../../kernel/outbox";
import { transact } from "../../kernel/transact";
import { explainFailure, refusalOf } from "./explain-failure";
import { followGroups } from "./follow-groups";
import { discover, refresh, withUserinfo } from "./provider";
import { lockIdentity, recordClaims } from "./record-claims";
import { endSessions, maySuspend, suspend } from "./suspension";

/** Asks the provider about a person again, or else ends what has outlived its last word. Repeats while linked. */
export async function recheck(engine: Engine, userId: string): Promise<JobResult> {
  const { db, env } = engine;
  const before = await db.signOnIdentity.findUnique({ where: { userId } });
  if (!before) {
    await transact(engine, async (change) => {
      if (!(await lockIdentity(change, userId))) await followGroups(change, userId, []);
    });
    return "done";
  }
  if (!env.signOn) return { retryInMs: SESSION_BOUND_MS };
  const now = engine.now().getTime();
  if (before.dueAt.getTime() > now) return { retryInMs: before.dueAt.getTime() - now };

  // A refresh token may work only once, so only the worker that moves `dueAt` uses it.
  let retryInMs = env.signOn.recheckMs;
  const [identity] = await db.signOnIdentity.updateManyAndReturn({
    where: { userId, dueAt: before.dueAt },
    data: { dueAt: new Date(now + retryInMs) },
  });
  if (!identity || (await reread(engine, identity)) === "down") return { retryInMs };
  // Those who could not sign in while the provider was down get time to do so.
  if ((await endLapsed(engine, identity)) === "down" && !identity.sealedRefreshToken)
    retryInMs = SESSION_BOUND_MS;
  return { retryInMs };
}

/** Does nothing if the person has signed in or been unlinked since `asked` was read, since that is newer. */
function unlessReplaced(
  engine: Engine,
  asked: SignOnIdentity,
  write: (change: Change, identity: SignOnIdentity) => Promise<unknown>,
): Promise<void> {
  return transact(engine, async (change) => {
    const identity = await lockIdentity(change, asked.userId);
    if (identity?.dueAt.getTime() === asked.dueAt.getTime()) await write(change, identity);
  });
}

async function reread(engine: Engine, identity: SignOnIdentity): Promise<"down" | undefined> {
  const { userId, subject, sealedRefreshToken, login } = identity;
  const { signOn } = engine.env;
  if (!sealedRefreshToken || identity.clientId !== signOn?.clientId) return;
  const askedAt = engine.now();
  try {
    const provider = await discover(engine);
    if (provider.server.issuer !== identity.issuer) return;
    const tokens = await refresh(provider, subject, engine.secrets.open(sealedRefreshToken, userId));
    // Stored before anything else can fail, because the old one may be spent.
    if (tokens.refreshToken)
      await engine.db.signOnIdentity.updateMany({
        where: { userId, sealedRefreshToken },
        data: {
          sealedRefreshToken: engine.secrets.seal(tokens.refreshToken, userId),
          refreshExpiresAt: refreshExpiryOf(tokens.answer, askedAt),
        },
      });
    const claims = await withUserinfo(provider, tokens.claims, tokens.accessToken);
    await unlessReplaced(engine, identity, (change, current) =>
      recordClaims(change, provider, current, { claims, how: "refresh" }),
    );
  } catch (error) {
    const code = refusalOf(error)?.code;
    engine.log.warn(
      { login, cause: explainFailure(error).message, error: messageOf(error) },
      "A sign-on was not confirmed",
    );
    if (isLazyError(error, "sign_on_unreachable")) return "down";
    if (code === "invalid_client" && !(await hasWorkedSince(engine, identity))) return "down";
    if (code === "invalid_grant") await dropGrant(engine, identity, signOn.recheckMs);
  }
}

/** A token that merely ran out says nothing of the person, so the bounds for having none then apply. */
async function dropGrant(engine: Engine, asked: SignOnIdentity, recheckMs: number): Promise<void> {
  const { userId } = asked;
  await unlessReplaced(engine, asked, async (change) => {
    await change.tx.signOnIdentity.update({ where: { userId }, data: { sealedRefreshToken: null } });
    await endSessions(change, { userId });
    if (asked.suspendedAt || mayHaveRunOut(asked, recheckMs, change.now)) return;
    if (await maySuspend(change.tx, change.env, userId)) await suspend(change, userId);
    else await followGroups(change, userId, []);
  });
}

/** A wrong secret locks everyone out, as an outage does. If others get in, only this person's bounds apply. */
async function hasWorkedSince({ db }: Engine, { confirmedAt }: SignOnIdentity): Promise<boolean> {
  const where = { confirmedAt: { gt: new Date(confirmedAt.getTime() + SESSION_BOUND_MS) } };
  return (await db.signOnIdentity.findFirst({ where })) !== null;
}

async function endLapsed(engine: Engine, asked: SignOnIdentity): Promise<"down" | undefined> {
  const { db, env } = engine;
  const { userId } = asked;
  const identity = await db.signOnIdentity.findUnique({ where: { userId } });
  if (!identity) return;
  const mapped = { userId, mappedRole: { not: null } };
  const hasTeams = Boolean(env.signOn?.teams.length) && (await db.membership.count({ where: mapped })) > 0;
  const { sessionsBefore, access, memberships } = lapsed(identity, hasTeams, engine.now());
  const sessions = sessionsBefore && { userId, createdAt: { lt: sessionsBefore } };
  const hasSessions = sessions && (await db.session.count({ where: sessions })) > 0;
  const isSuspending = access && (await maySuspend(db, env, userId));
  if (!hasSessions && !isSuspending && !memberships) return;
  if (!(await discover(engine).catch(unlessExpected))) return "down";
  await unlessReplaced(engine, asked, async (change) => {
    if (isSuspending) return suspend(change, userId);
    if (hasSessions) await endSessions(change, sessions);
    if (memberships) await followGroups(change, userId, []);
  });
}
