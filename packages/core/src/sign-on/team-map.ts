import { newTeamNameSchema } from "../access/names";
import { isAtLeast, ROLES, type Role } from "../access/roles";

/** Whoever is in the provider's group has this role in this team. */
export type TeamMap = { group: string; team: string; role: Role }[];

/** Each entry is `GROUP=TEAM:ROLE`. A group's name may hold `=` and `:`, and a comma as `%2C`. */
export function parseTeamMap(entries: string[]): TeamMap {
  return entries.map((entry) => {
    const [, group = "", name = "", given] = /^(.+)=([^=:]*):([^=:]*)$/.exec(entry) ?? [];
    if (!group.trim()) throw new Error(`write "${entry}" as GROUP=TEAM:ROLE, such as developers=shop:member`);
    const team = newTeamNameSchema.safeParse(name);
    if (!team.success) throw new Error(`the team in "${entry}" is wrong: ${team.error.issues[0]?.message}`);
    const role = ROLES.find((one) => one === given?.trim());
    if (!role) throw new Error(`the role in "${entry}" is wrong: use ${ROLES.join(", ")}`);
    return { group: group.trim().replace(/%2C/gi, ","), team: team.data, role };
  });
}

/** The highest role that these groups give in each team. */
export function rolesOf(map: TeamMap, groups: string[]): Map<string, Role> {
  const roles = new Map<string, Role>();
  for (const { group, team, role } of map)
    if (groups.includes(group) && isAtLeast(role, roles.get(team) ?? role)) roles.set(team, role);
  return roles;
}

/** `role` is the higher of the other two. Without a `mappedRole` it was given by hand, and `handRole` is null. */
export type Standing = { role: Role; mappedRole: Role | null; handRole: Role | null };

function standingOf(handRole: Role | null, mappedRole: Role | null): Standing | null {
  if (!mappedRole) return handRole && { role: handRole, mappedRole, handRole: null };
  return { role: handRole && isAtLeast(handRole, mappedRole) ? handRole : mappedRole, mappedRole, handRole };
}

/** A membership once the map gives this role, or none. What was given by hand stays. */
export function withMappedRole(before: Standing | null, mappedRole: Role | null): Standing | null {
  return standingOf(before && (before.mappedRole ? before.handRole : before.role), mappedRole);
}

/** A membership once a person has chosen its role. Choosing the map's own role leaves it to the map alone. */
export function withChosenRole(mappedRole: Role | null, chosen: Role | null): Standing | null {
  return standingOf(chosen === mappedRole ? null : chosen, mappedRole);
}

/** Why this change by hand is refused: the map would undo it. */
export function refuseBelowMap(mappedRole: Role | null, to: Role | null): string | null {
  if (!mappedRole || (to && isAtLeast(to, mappedRole))) return null;
  return `A group in single sign-on gives the role ${mappedRole} here, and would give it again. Change the group at the provider instead.`;
}
