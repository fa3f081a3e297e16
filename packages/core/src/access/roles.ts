export const ROLES = ["viewer", "member", "admin", "owner"] as const;
export type Role = (typeof ROLES)[number];

/** What a caller wants of a team: to see its work, to run tasks, or to change projects, keys and members. */
export type Need = "read" | "steer" | "administer";

const LEAST_ROLE: Record<Need, Role> = { read: "viewer", steer: "member", administer: "admin" };

export function leastRole(need: Need): Role {
  return LEAST_ROLE[need];
}

export function isAtLeast(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export function allows(role: Role, need: Need): boolean {
  return isAtLeast(role, leastRole(need));
}
