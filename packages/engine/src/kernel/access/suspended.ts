import { LazyError } from "@lazy/core/errors";
import type { Prisma, SignOnIdentity } from "@lazy/db/client";
import type { Env } from "../env";

export const SUSPENDED = { signOn: { suspendedAt: { not: null } } } satisfies Prisma.UserWhereInput;

/** The people whose credentials work. Without single sign-on nobody could end a suspension, so none holds. */
export function unsuspended(env: Env): Prisma.UserWhereInput {
  return env.signOn ? { NOT: SUSPENDED } : {};
}

export function assertNotSuspended(env: Env, identity: Pick<SignOnIdentity, "suspendedAt"> | null): void {
  if (!env.signOn || !identity?.suspendedAt) return;
  throw new LazyError(
    "unauthenticated",
    `This token is suspended, because the sign-on provider no longer confirms its owner. It works again once they sign in at ${env.publicUrl}.`,
    { suspended_at: identity.suspendedAt.toISOString() },
  );
}
