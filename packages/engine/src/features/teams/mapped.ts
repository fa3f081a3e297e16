import type { Role } from "@lazy/core/access/roles";
import type { Membership } from "@lazy/db/client";
import type { Env } from "../../kernel/env";

export function isMapped(env: Env, slug: string): boolean {
  return env.signOn?.teams.some(({ team }) => team === slug) ?? false;
}

/** The role that single sign-on holds this member to. With no map, nothing would undo a change by hand. */
export function mappedRoleOf(env: Env, member: Membership | undefined): Role | null {
  return member && env.signOn?.teams.length ? member.mappedRole : null;
}
