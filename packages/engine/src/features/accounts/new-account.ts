import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { emailInput, lineInput } from "@lazy/core/text/inputs";
import { isUniqueViolation, type User } from "@lazy/db/client";
import { hash } from "@node-rs/argon2";
import { z } from "zod";
import type { Env } from "../../kernel/env";

export const passwordInput = z
  .string()
  .max(LIMITS.passwordChars, `the limit is ${LIMITS.passwordChars} characters`);

export const newAccountInput = z.object({
  email: emailInput,
  name: lineInput(LIMITS.nameChars),
  password: passwordInput.min(10, "use at least 10 characters"),
});

export const PASSWORDS_OFF = "Passwords are turned off on this install. Use single sign-on.";

export function assertPasswordsOn(env: Env): void {
  if (!env.passwords) throw new LazyError("forbidden", PASSWORDS_OFF);
}

/** The operator's password always works, so that no fault of single sign-on locks them out. */
export function mayUsePassword(env: Env, user: User): boolean {
  return user.passwordHash !== null && (env.passwords || user.isOperator);
}

export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize("NFKC"));
}

export function refuseTakenEmail(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw new LazyError(
    "taken",
    "An account with this email address exists. Sign in with it, then open the link again.",
  );
}
