import { LIMITS } from "@lazy/core/limits";
import { emailInput } from "@lazy/core/text/inputs";
import type { User } from "@lazy/db/client";
import { verify } from "@node-rs/argon2";
import type { Engine } from "../engine";
import type { Env } from "../env";
import { newToken, sha256 } from "../secrets";
import { hashPassword } from "./new-account";

export const SESSION_DAYS = 30;

/** Browsers share cookies between ports, so each install on one host needs a name of its own. */
export function sessionCookieName(env: Env): string {
  const { protocol, port } = new URL(env.publicUrl);
  return `${protocol === "https:" ? "__Host-" : ""}lazy-session${port && `-${port}`}`;
}

export async function checkPassword(
  engine: Engine,
  { email, password }: { email: string; password: string },
): Promise<{ id: string } | null> {
  const address = emailInput.safeParse(email).data;
  if (!address || password.length > LIMITS.passwordChars) return null;
  const user = await engine.db.user.findUnique({ where: { email: address } });
  if (!user?.passwordHash) {
    // Takes as long as a check, so the time does not tell who has an account.
    await hashPassword(password);
    return null;
  }
  return (await verify(user.passwordHash, password.normalize("NFKC"))) ? { id: user.id } : null;
}

export async function openSession(engine: Engine, userId: string): Promise<string> {
  const token = newToken("session");
  const now = engine.now();
  const expiresAt = new Date(now.getTime() + SESSION_DAYS * 86_400_000);
  await engine.db.session.deleteMany({ where: { userId, expiresAt: { lte: now } } });
  await engine.db.session.create({ data: { tokenHash: sha256(token), userId, expiresAt } });
  return token;
}

export function findSession(engine: Engine, token: string): Promise<{ user: User } | null> {
  return engine.db.session.findUnique({
    where: { tokenHash: sha256(token), expiresAt: { gt: engine.now() } },
    select: { user: true },
  });
}

export async function readSession(engine: Engine, token: string): Promise<{ userId: string } | null> {
  const session = await findSession(engine, token);
  return session && { userId: session.user.id };
}

export async function closeSession(engine: Engine, token: string): Promise<void> {
  await engine.db.session.deleteMany({ where: { tokenHash: sha256(token) } });
}
