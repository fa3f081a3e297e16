import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { emailInput } from "@lazy/core/text/inputs";
import { verify } from "@node-rs/argon2";
import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findSession } from "../../kernel/access/session";
import type { Engine } from "../../kernel/engine";
import { newToken, sha256 } from "../../kernel/secrets";
import { topics } from "../../kernel/topics";
import type { revokeTokenInput } from "./api-tokens";
import { describeDevice } from "./device";
import { hashPassword, mayUsePassword } from "./new-account";

export const SESSION_DAYS = 30;

/** A try is counted before it is checked, so that concurrent tries get no further than sequential ones. */
export async function checkPassword(
  engine: Engine,
  { email, password, from }: { email: string; password: string; from?: string | undefined },
): Promise<{ id: string } | null> {
  const { rateLimits } = engine;
  const address = emailInput.safeParse(email).data;
  if (!address || password.length > LIMITS.passwordChars) return null;
  if (from) await rateLimits.count("address", from);
  await rateLimits.count("password", address);
  const user = await engine.db.user.findUnique({ where: { email: address } });
  if (!user?.passwordHash || !mayUsePassword(engine.env, user)) {
    // Takes as long as a check, so that the timing does not reveal who has an account.
    await hashPassword(password);
    return null;
  }
  if (!(await verify(user.passwordHash, password.normalize("NFKC")))) return null;
  await rateLimits.clear("password", address);
  if (from) await rateLimits.refund("address", from);
  return { id: user.id };
}

export async function openSession(engine: Engine, userId: string, userAgent = ""): Promise<string> {
  const token = newToken("session");
  const now = engine.now();
  const expiresAt = new Date(now.getTime() + SESSION_DAYS * 86_400_000);
  await engine.db.session.deleteMany({ where: { userId, expiresAt: { lte: now } } });
  await engine.db.session.create({
    data: { tokenHash: sha256(token), userId, expiresAt, device: describeDevice(userAgent) },
  });
  return token;
}

export async function readSession(engine: Engine, token: string): Promise<{ userId: string } | null> {
  const session = await findSession(engine, token);
  return session && { userId: session.user.id };
}

export async function closeSession(engine: Engine, token: string): Promise<void> {
  const session = await readSession(engine, token);
  await engine.db.session.deleteMany({ where: { tokenHash: sha256(token) } });
  if (session) engine.signals.publish([topics.access(session.userId)]);
}

export type SessionView = { id: string; device: string; created_at: string; is_current: boolean };

export async function listSessions(engine: Engine, caller: Person): Promise<SessionView[]> {
  const sessions = await engine.db.session.findMany({
    where: { userId: caller.userId, expiresAt: { gt: engine.now() } },
    orderBy: { createdAt: "desc" },
  });
  return sessions.map(({ id, device, createdAt, tokenHash }) => ({
    id,
    device,
    created_at: createdAt.toISOString(),
    is_current: tokenHash === sha256(caller.credential?.secret ?? ""),
  }));
}

export async function revokeSession(
  engine: Engine,
  { userId }: Person,
  { id }: z.infer<typeof revokeTokenInput>,
): Promise<void> {
  const { count } = await engine.db.session.deleteMany({ where: { id, userId } });
  if (count === 0) throw new LazyError("not_found", "Session not found. It may have ended already.");
  engine.signals.publish([topics.access(userId)]);
}
