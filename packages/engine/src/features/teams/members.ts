import { allows, ROLES, type Role, refuseRoleChange } from "@lazy/core/access/roles";
import { refuseScope } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import { refuseBelowMap, type Standing, withChosenRole } from "@lazy/core/sign-on/team-map";
import { emailInput } from "@lazy/core/text/inputs";
import type { Membership, Team, User } from "@lazy/db/client";
import { z } from "zod";
import { type Action, audit } from "../../kernel/access/audit";
import type { By } from "../../kernel/access/by";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput } from "../../kernel/access/scope";
import { assertAllowed } from "../../kernel/access/token-limits";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { pauseForLeaver } from "../schedules/set-timer";
import { mappedRoleOf } from "./mapped";

export const memberInput = teamInput.extend({ email: emailInput });
export const setRoleInput = memberInput.extend({ role: z.enum(ROLES) });

export function setRole(engine: Engine, caller: Person, input: z.infer<typeof setRoleInput>): Promise<void> {
  return changeMember(engine, caller, input, input.role);
}

/** Anyone may remove themselves. Their tasks stay. */
export function removeMember(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof memberInput>,
): Promise<void> {
  return changeMember(engine, caller, input, null);
}

export async function lockMembers({ tx }: Change, teamId: string): Promise<(Membership & { user: User })[]> {
  await tx.$executeRaw`SELECT 1 FROM "Team" WHERE id = ${teamId}::uuid FOR NO KEY UPDATE`;
  return tx.membership.findMany({ where: { teamId }, include: { user: true } });
}

async function changeMember(
  engine: Engine,
  caller: Person,
  { team: slug, email }: z.infer<typeof memberInput>,
  to: Role | null,
): Promise<void> {
  const scope = await findTeam(engine, caller, slug, "read");
  // Leaving needs no role, but it is no job for a token that may only read or steer.
  assertAllowed(refuseScope(caller.limits, "administer"));
  const teamId = scope.team.id;
  await transact(engine, async (change) => {
    // Two owners who remove each other at once must not both succeed.
    const members = await lockMembers(change, teamId);
    const member = members.find(({ user }) => user.email === email);
    const refusal = refuseRoleChange({
      by: members.find(({ userId }) => userId === caller.userId)?.role ?? "viewer",
      isOwn: member?.userId === caller.userId,
      from: member?.role ?? null,
      to,
      owners: members.filter(({ role }) => role === "owner").length,
    });
    if (refusal) throw new LazyError("forbidden", refusal);
    if (!member) throw new LazyError("not_found", `${email} is not in ${slug}. Check the list of members.`);
    const mappedRole = mappedRoleOf(change.env, member);
    const undone = refuseBelowMap(mappedRole, to);
    if (undone) throw new LazyError("forbidden", undone);
    const who = { team: scope.team, user: member.user, by: caller };
    await writeMember(change, who, member, withChosenRole(mappedRole, to));
  });
}

/** Adds, changes or removes a member, with all that follows from it. Call it under `lockMembers`. */
export async function writeMember(
  change: Change,
  { team, user, by, why }: { team: Team; user: User; by: Person | By; why?: string },
  before: Standing | null,
  after: Standing | null,
): Promise<void> {
  const { tx } = change;
  const [teamId, userId] = [team.id, user.id];
  const where = { teamId_userId: { teamId, userId } };
  if (after) await tx.membership.upsert({ where, create: { teamId, userId, ...after }, update: after });
  else await tx.membership.delete({ where });
  const log = (action: Action, what: string) =>
    audit(change, { team }, by, action, `${user.email}, ${what}${why ? ` (${why})` : ""}`);
  const [from, to] = [before?.role, after?.role];
  if (from === to) {
    if (before?.handRole && after?.mappedRole && !after.handRole)
      await log("member.role_changed", `now ${to} by single sign-on alone`);
    return;
  }

  // An invitation that this member made earlier would let them back in, or give a role that they no longer
  // have.
  const mayGive = to && allows(to, "administer") ? ROLES.slice(0, ROLES.indexOf(to) + 1) : [];
  await tx.invitation.deleteMany({ where: { teamId, inviterId: userId, role: { notIn: mayGive } } });
  if (!to || !allows(to, "steer")) await pauseForLeaver(change, teamId, userId);
  if (!from) await log("member.added", `as ${to}`);
  else if (to) await log("member.role_changed", `from ${from} to ${to}`);
  else await log("member.removed", `who was ${from}`);
  change.signal(topics.access(userId));
}
