import { z } from "zod";
import { LIMITS } from "../limits";
import { allows, isAtLeast, type Need, type Role } from "./roles";

export const TOKEN_SCOPES = ["read", "steer", "admin"] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

const HIGHEST_ROLE: Record<TokenScope, Role> = { read: "viewer", steer: "member", admin: "owner" };

export type TokenLimits = {
  scope: TokenScope;
  /** The one `TEAM` or `TEAM/PROJECT` that the token reaches. Null if it reaches all of its owner's. */
  only: string | null;
  /** Null if the token lasts until it is revoked. */
  expires_at: string | null;
};

/** What a browser's session has, and a token that was made with no options. */
export const NO_LIMITS: TokenLimits = { scope: "admin", only: null, expires_at: null };

/** A scope lowers its owner's role, and never raises it. */
export function cappedRole(role: Role, scope: TokenScope): Role {
  return isAtLeast(role, HIGHEST_ROLE[scope]) ? HIGHEST_ROLE[scope] : role;
}

export function isForOneProject({ only }: TokenLimits): boolean {
  return only?.includes("/") ?? false;
}

/** Why the token's scope is too low for this, if it is. */
export function refuseScope({ scope }: TokenLimits, need: Need): string | null {
  const suffices = (one: TokenScope): boolean => allows(HIGHEST_ROLE[one], need);
  if (suffices(scope)) return null;
  const least = TOKEN_SCOPES.find(suffices);
  return `This needs a token with the scope ${least}, and this one has ${scope}. Make one on your account page, or with \`lazy token create NAME --scope ${least}\`.`;
}

/** Why the token cannot act on a team as a whole, such as on its members or keys. */
export function refuseWholeTeam(limits: TokenLimits): string | null {
  if (!isForOneProject(limits)) return null;
  return `This token is only for ${limits.only}, and this concerns the whole team. Use a token for the team.`;
}

/** Why the token cannot act outside any team: on the account, its connectors or the install. */
export function refuseWholeAccount(limits: TokenLimits, need: Need): string | null {
  if (!limits.only) return refuseScope(limits, need);
  return `This token is only for ${limits.only}, and this concerns your whole account. Use the browser, or \`lazy login\`.`;
}

/** Why the token cannot make another way into an account, which would have none of its limits. */
export function refuseNewAccess({ scope, only, expires_at }: TokenLimits): string | null {
  const limit = only ? `is only for ${only}` : scope === "admin" ? "expires" : `has the scope ${scope}`;
  if (scope === "admin" && !only && !expires_at) return null;
  return `This token ${limit}, so it cannot make a token or another way to sign in. Use the browser, or \`lazy login\`.`;
}

/** An ISO time as "2026-03-04 at 05:06 UTC". */
export function describeInstant(iso: string): string {
  return `${iso.slice(0, 10)} at ${iso.slice(11, 16)} UTC`;
}

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 7 * 86_400, y: 365 * 86_400 };
const LIFETIME_RULE = "give a number and one of s, m, h, d, w and y, such as 12h or 30d; or never";

/** `30d` as milliseconds, and `never` as null. */
export const lifetimeInput = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^(never|[1-9]\d{0,11} ?[smhdwy])$/, LIFETIME_RULE)
  .transform((text) =>
    text === "never" ? null : Number.parseInt(text, 10) * SECONDS[text.at(-1) as keyof typeof SECONDS] * 1000,
  )
  .refine(
    (ms) => ms === null || ms <= LIMITS.tokenYears * SECONDS.y * 1000,
    `the limit is ${LIMITS.tokenYears} years; for longer, give never`,
  );
