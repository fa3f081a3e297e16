import { LazyError } from "@lazy/core/errors";
import { emailInput, secretInput } from "@lazy/core/text/inputs";
import type { Transaction, User } from "@lazy/db/client";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { sendMail } from "../../kernel/mail";
import { newToken, sha256 } from "../../kernel/secrets";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { assertPasswordsOn, hashPassword, newAccountInput, passwordInput } from "./new-account";
import { checkPassword } from "./sessions";

const MAILED_LINK_HOURS = 1;
const OPERATORS_LINK_HOURS = 24;

const { password } = newAccountInput.shape;

export const changePasswordInput = z.object({ current: passwordInput, password });
export const resetPasswordInput = z.object({ token: secretInput, password });
export const addressInput = z.object({ email: emailInput });

export async function changePassword(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof changePasswordInput>,
): Promise<void> {
  if (!caller.isOperator) assertPasswordsOn(engine.env);
  if (!(await checkPassword(engine, { email: caller.email, password: input.current })))
    throw new LazyError("invalid", "That is not your current password. Check it, or sign out and reset it.");
  const passwordHash = await hashPassword(input.password);
  await transact(engine, (change) =>
    setPassword(change, caller.userId, passwordHash, caller.credential?.secret),
  );
}

/** The answer is the same, and as quick, whether or not the address has an account. */
export async function mailResetLink(engine: Engine, { email }: z.infer<typeof addressInput>): Promise<void> {
  assertPasswordsOn(engine.env);
  if (!engine.env.mail)
    throw new LazyError("not_delivered", "This install sends no mail. Ask its operator for a reset link.");
  await engine.rateLimits.count("reset", email);
  const send = async () => {
    const url = await resetLink(engine, email, MAILED_LINK_HOURS);
    const text = `Choose a new password within the hour:\n\n${url}\n\nIf you did not ask for this, ignore it. Your password stays as it is.`;
    if (url) await sendMail(engine, email, { subject: "Reset your password for Lazy", text });
  };
  send().catch((err: unknown) => engine.log.warn({ err }, "A reset link was not mailed"));
}

/** With passwords off, a reset link links its account to single sign-on instead. */
export async function mailMoveLink(engine: Engine, email: string): Promise<void> {
  await engine.rateLimits.count("reset", email);
  const url = await resetLink(engine, email, MAILED_LINK_HOURS);
  const text = `Link your account to single sign-on within the hour:\n\n${url}\n\nIf you did not just try to sign in, ignore this.`;
  await sendMail(engine, email, { subject: "Link your account on Lazy", text });
}

export async function createResetLink(
  engine: Engine,
  caller: Person,
  { email }: z.infer<typeof addressInput>,
): Promise<{ url: string }> {
  if (!caller.isOperator)
    throw new LazyError("forbidden", "Only the operator can make a reset link. Ask them.");
  const url = await resetLink(engine, email, OPERATORS_LINK_HOURS);
  if (!url) throw new LazyError("not_found", `No account has the address ${email}. Check its spelling.`);
  return { url };
}

export async function resetPassword(
  engine: Engine,
  input: z.infer<typeof resetPasswordInput>,
): Promise<{ email: string }> {
  assertPasswordsOn(engine.env);
  // Check the link first, so that a stranger cannot trigger the costly hash.
  const user = await userOfLink(engine.db, input.token, engine.now());
  const passwordHash = await hashPassword(input.password);
  await transact(engine, (change) => takeResetLink(change, input.token, passwordHash));
  await engine.rateLimits.clear("password", user.email);
  return { email: user.email };
}

/**
 * Uses the link up, and takes its account from whoever held it. Returns the account's id.
 * With no new password the account is left with none, except the operator's, which must keep a way in.
 */
export async function takeResetLink(change: Change, token: string, passwordHash?: string): Promise<string> {
  const user = await userOfLink(change.tx, token, change.now);
  if (user.isOperator && !passwordHash)
    throw new LazyError(
      "forbidden",
      "The operator keeps a password. Sign in with it, and link it on your account page.",
    );
  if (!(await change.tx.passwordReset.deleteMany({ where: { tokenHash: sha256(token) } })).count)
    throw gone();
  await setPassword(change, user.id, passwordHash ?? null);
  await revokeCredentials(change, user.id);
  return user.id;
}

function gone(): LazyError {
  return new LazyError("not_found", "This link has been used or has expired. Ask for a new one.");
}

async function userOfLink(db: Transaction, token: string, now: Date): Promise<User> {
  const where = { tokenHash: sha256(token), expiresAt: { gt: now } };
  const link = await db.passwordReset.findUnique({ where, include: { user: true } });
  if (!link) throw gone();
  return link.user;
}

async function resetLink(engine: Engine, email: string, hours: number): Promise<string | null> {
  const user = await engine.db.user.findUnique({ where: { email } });
  if (!user) return null;
  const token = newToken("reset");
  const now = engine.now();
  const expiresAt = new Date(now.getTime() + hours * 3_600_000);
  await engine.db.passwordReset.deleteMany({ where: { expiresAt: { lte: now } } });
  await engine.db.passwordReset.create({ data: { tokenHash: sha256(token), userId: user.id, expiresAt } });
  return `${engine.env.publicUrl}/reset?token=${token}`;
}

/** Email addresses are not verified, so until now the account may have been a stranger's. */
async function revokeCredentials({ tx, enqueue }: Change, userId: string): Promise<void> {
  await tx.apiToken.deleteMany({ where: { userId } });
  await tx.login.deleteMany({ where: { userId } });
  await tx.modelKey.deleteMany({ where: { userId } });
  await tx.identity.deleteMany({ where: { userId } });
  // With the link gone, the job takes away what its groups gave.
  if ((await tx.signOnIdentity.deleteMany({ where: { userId } })).count)
    await enqueue("signOn.recheck", userId);
}

/** Also signs out whoever knew the old password. */
async function setPassword(
  change: Change,
  userId: string,
  passwordHash: string | null,
  keptSession = "",
): Promise<void> {
  const { tx } = change;
  await tx.user.update({ where: { id: userId }, data: { passwordHash } });
  await tx.passwordReset.deleteMany({ where: { userId } });
  await tx.session.deleteMany({ where: { userId, tokenHash: { not: sha256(keptSession) } } });
  change.signal(topics.access(userId));
}
