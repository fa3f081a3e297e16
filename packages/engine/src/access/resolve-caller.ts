import type { User } from "@lazy/db/client";
import { findSession, sessionCookieName } from "../accounts/sessions";
import type { Engine } from "../engine";
import { holdsLease } from "../runs/lease";
import { isSameSecret, sha256 } from "../secrets";
import type { Caller, Credential } from "./caller";
import { leaseOfTurnToken } from "./turn-token";

const LAST_USED_PRECISION_MS = 60_000;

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

/** The one place where a credential becomes a caller. */
export async function resolveCaller(engine: Engine, credential: Credential | null): Promise<Caller | null> {
  if (!credential) return null;
  const { secret } = credential;
  const person = (user: User | null | undefined): Caller | null => {
    if (!user) return null;
    const { id, email, name, isOperator } = user;
    return { kind: "person", userId: id, email, name, isOperator, credential };
  };
  if (credential.kind === "session") return person((await findSession(engine, secret))?.user);

  if (engine.env.runnerToken && isSameSecret(secret, engine.env.runnerToken)) return { kind: "runner" };
  const lease = leaseOfTurnToken(engine, secret);
  if (lease) return (await holdsLease(engine.db, lease)) ? { kind: "turn", lease } : null;

  const token = await engine.db.apiToken.findUnique({
    where: { tokenHash: sha256(secret) },
    include: { user: true },
  });
  const now = engine.now();
  if (token && now.getTime() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await engine.db.apiToken.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } });
  }
  return person(token?.user);
}
