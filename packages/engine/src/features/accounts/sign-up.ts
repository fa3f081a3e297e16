import { LazyError } from "@lazy/core/errors";
import { isUniqueViolation } from "@lazy/db/client";
import type { z } from "zod";
import type { Engine } from "../../kernel/engine";
import { isSetupNeeded } from "./first-run";
import { assertPasswordsOn, hashPassword, type newAccountInput } from "./new-account";

/** `sign_on` is the provider's name, once there is an operator. */
export type SignInOptions = { sign_up: boolean; mail: boolean; passwords: boolean; sign_on: string | null };

/** What the pages before signing in can offer. */
export async function showSignInOptions({ db, env }: Engine): Promise<SignInOptions> {
  const sign_on =
    env.signOn && (await db.user.count({ where: { isOperator: true } })) ? env.signOn.name : null;
  return { sign_up: env.openSignUp, mail: env.mail !== null, passwords: env.passwords, sign_on };
}

/** Creates an account that is in no team. */
export async function signUp(engine: Engine, input: z.infer<typeof newAccountInput>): Promise<void> {
  assertPasswordsOn(engine.env);
  if (!engine.env.openSignUp || (await isSetupNeeded(engine)))
    throw new LazyError(
      "forbidden",
      "This install takes new people by invitation only. Ask your team for a link.",
    );
  await engine.rateLimits.count("signUp", "install");
  const data = { email: input.email, name: input.name, passwordHash: await hashPassword(input.password) };
  await engine.db.user.create({ data }).catch((error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
    throw new LazyError(
      "taken",
      "An account with this email address exists. Sign in, or reset its password.",
    );
  });
}
