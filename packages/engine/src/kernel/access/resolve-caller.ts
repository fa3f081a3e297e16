import { NO_LIMITS, refuseWholeAccount } from "@lazy/core/access/tokens";
import type { Lease } from "@lazy/core/runner/lease";
import type { User } from "@lazy/db/client";
import type { Engine } from "../engine";
import { projectName } from "../places";
import { isSameSecret, sha256 } from "../secrets";
import { type Caller, type Credential, type Person, requireCaller, type TurnCaller } from "./caller";
import { findSession, sessionCookieName } from "./session";
import { assertNotSuspended, unsuspended } from "./suspended";
import { assertNotExpired, limitsOf, TOKEN_PLACE } from "./token-limits";
import { leased, leaseOfTurnToken } from "./turn-token";

const LAST_USED_PRECISION_MS = 60_000;

/** A running turn makes many small calls, so connectors get this many times the calls of a person. */
const CONNECTOR_ALLOWANCE = 16;

export const CONNECTOR_TOKEN_PREFIX = "connector";

/** A bearer token, or the password of Basic authentication, which is how git sends one. */
export function tokenOf(request: Request): Credential | null {
  const [, scheme, value = ""] =
    /^(bearer|basic) +(.+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  if (!scheme) return null;
  if (scheme.toLowerCase() === "bearer") return { kind: "token", secret: value };
  const [user = "", ...password] = Buffer.from(value, "base64").toString().split(":");
  return { kind: "token", secret: password.join(":") || user };
}

export function sessionOf(engine: Engine, request: Request): Credential | null {
  const start = `${sessionCookieName(engine.env)}=`;
  const cookie = (request.headers.get("cookie") ?? "").split(/; */).find((pair) => pair.startsWith(start));
  return cookie ? { kind: "session", secret: cookie.slice(start.length) } : null;
}

/** The last entry was written by the nearest proxy, or else by Next.js. */
export function addressOf(request: Request): string | undefined {
  return request.headers.get("x-forwarded-for")?.split(",").at(-1)?.trim();
}

export function personOf(user: User, credential: Credential | null, limits = NO_LIMITS): Person {
  const { id: userId, email, name } = user;
  const isOperator = user.isOperator && !refuseWholeAccount(limits, "administer");
  return { kind: "person", actor: "human", userId, email, name, isOperator, limits, credential };
}

/** The one place where a credential becomes a caller. An expired token is refused by name. */
export async function resolveCaller(engine: Engine, credential: Credential | null): Promise<Caller | null> {
  if (!credential) return null;
  const { secret } = credential;
  if (credential.kind === "session") {
    const session = await findSession(engine, secret);
    return session && personOf(session.user, credential);
  }

  if (engine.env.runnerToken && isSameSecret(secret, engine.env.runnerToken))
    return { kind: "runner", connector: null };
  const now = engine.now();
  const connector =
    secret.startsWith(CONNECTOR_TOKEN_PREFIX) &&
    (await engine.db.connector.findUnique({
      where: {
        tokenHash: sha256(secret),
        apiToken: { OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] },
        user: unsuspended(engine.env),
      },
      select: { id: true, userId: true },
    }));
  if (connector) return { kind: "runner", connector };
  const lease = leaseOfTurnToken(engine, secret);
  if (lease) return turnCallerOf(engine, lease);

  const token = await engine.db.apiToken.findUnique({
    where: { tokenHash: sha256(secret) },
    include: { user: { include: { signOn: { select: { suspendedAt: true } } } }, ...TOKEN_PLACE },
  });
  if (!token) return null;
  assertNotExpired(token, now);
  assertNotSuspended(engine.env, token.user.signOn);
  if (now.getTime() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await engine.db.apiToken.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } });
  }
  return personOf(token.user, credential, limitsOf(token));
}

/** For a call that lasts: its credential may have expired or been revoked since it came in. */
export async function assertStillValid(engine: Engine, { credential }: Person): Promise<void> {
  requireCaller(await resolveCaller(engine, credential), "person");
}

/**
 * Like `resolveCaller`, for a request from outside.
 * It counts against the caller's rate limit, or else that of `from`.
 */
export async function admitCaller(
  engine: Engine,
  credential: Credential | null,
  calls = 1,
  from?: string,
): Promise<Caller | null> {
  const caller = await resolveCaller(engine, credential);
  if (!caller && from) await engine.rateLimits.count("api", `from ${from}`, calls);
  if (caller?.kind === "runner" && caller.connector)
    await engine.rateLimits.count(
      "api",
      `connectors of ${caller.connector.userId}`,
      calls / CONNECTOR_ALLOWANCE,
    );
  if (caller && caller.kind !== "runner")
    await engine.rateLimits.count("api", caller.kind === "person" ? caller.userId : caller.turn.id, calls);
  return caller;
}

async function turnCallerOf(engine: Engine, lease: Lease): Promise<TurnCaller | null> {
  const run = await engine.db.run.findUnique({
    where: leased(lease),
    select: {
      stepName: true,
      task: {
        select: {
          id: true,
          code: true,
          projectId: true,
          type: true,
          project: { include: { team: true } },
        },
      },
      turn: {
        select: { id: true, sequence: true, kind: true, ownerId: true, ownerName: true, ownerEmail: true },
      },
    },
  });
  if (!run?.task || !run.turn) return null;
  const {
    project: { team, ...project },
    ...task
  } = run.task;
  const { ownerId: userId, ownerName: name, ownerEmail: email, ...turn } = run.turn;
  const owner = { userId, name, email };
  return {
    kind: "turn",
    lease,
    project: projectName({ team, project }),
    scope: { team, project },
    task,
    turn,
    step: run.stepName,
    owner,
  };
}
