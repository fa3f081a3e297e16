import { describeInstant, type TokenLimits } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import type { Prisma } from "@lazy/db/client";

export const TOKEN_PLACE = {
  team: { select: { slug: true } },
  project: { select: { slug: true } },
} satisfies Prisma.ApiTokenInclude;

export type TokenRow = Prisma.ApiTokenGetPayload<{ include: typeof TOKEN_PLACE }>;

export function limitsOf({ scope, team, project, expiresAt }: TokenRow): TokenLimits {
  return {
    scope,
    only: team && (project ? `${team.slug}/${project.slug}` : team.slug),
    expires_at: expiresAt?.toISOString() ?? null,
  };
}

export function assertNotExpired({ name, expiresAt }: Pick<TokenRow, "name" | "expiresAt">, now: Date): void {
  if (!expiresAt || expiresAt > now) return;
  const expired_at = expiresAt.toISOString();
  throw new LazyError(
    "unauthenticated",
    `The token "${name}" expired on ${describeInstant(expired_at)}. Make another on your account page, or with \`lazy token create\`.`,
    { expired_at },
  );
}

/** Throws the refusal of one of the rules in `core/access/tokens`. */
export function assertAllowed(refusal: string | null): void {
  if (refusal) throw new LazyError("forbidden", refusal);
}
