import { LIMITS } from "../limits";
import { clip, oneLine } from "../text/harmless";
import { emailInput } from "../text/inputs";

/** What the provider says of a person: the ID token's claims, and over them those of userinfo. */
export type Claims = Record<string, unknown>;

export type Groups = string[] | "missing" | "overflowed";

function at(value: unknown, key: string): unknown {
  return value && typeof value === "object" && Object.hasOwn(value, key) ? (value as Claims)[key] : undefined;
}

/** `claim` is a claim's name, or else a path such as `realm_access.roles`. */
export function readGroups(claims: Claims, claim: string): Groups {
  const value = Object.hasOwn(claims, claim) ? claims[claim] : claim.split(".").reduce<unknown>(at, claims);
  if (Array.isArray(value)) return value.filter((group) => typeof group === "string");
  if (typeof value === "string") return [value];
  // Entra ID leaves out a list of over 200 groups, and says so in one of these two ways.
  const isCut = at(claims._claim_names, claim) || (claim === "groups" && claims.hasgroups);
  if (isCut) return "overflowed";
  // Gitea writes an empty list as null.
  return value === null ? [] : "missing";
}

/** Why a person's groups could not be read, and what to do. Null if they could. */
export function describeUnread(groups: unknown, claim: string): string | null {
  if (groups === "overflowed")
    return "You are in too many groups for the provider to list. Ask its admin to send Lazy only the groups that it uses.";
  if (groups !== "missing") return null;
  return `The provider sent no "${claim}" claim for you. If you are in a group, ask the operator to check LAZY_OIDC_GROUPS_CLAIM and LAZY_OIDC_SCOPES.`;
}

export type Profile = { email: string | null; name: string; isUnverified: boolean };

/** The address names a new account, and never finds an existing one. */
export function readProfile(claims: Claims): Profile {
  // Entra ID may send no `email`, and its user names have the form of an address.
  const addresses = [claims.email, claims.preferred_username, claims.upn];
  const email = addresses.map((one) => emailInput.safeParse(one).data).find(Boolean) ?? null;
  const names = [claims.name, claims.preferred_username, email?.split("@")[0]];
  const name = names.map((one) => (typeof one === "string" ? oneLine(one) : "")).find(Boolean) ?? "";
  const isUnverified = claims.email_verified === false || claims.email_verified === "false";
  return { email, name: clip(name, LIMITS.nameChars), isUnverified };
}
