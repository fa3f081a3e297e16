import { allows, ROLES, type Role, refuseRoleChange } from "@lazy/core/access/roles";
import { refuseScope } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import { emailInput } from "@lazy/core/text/inputs";
import type { Membership, User } from "@lazy/db/client";
import { z } from "zod";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { findTeam, teamInput } from "../../kernel/access/scope";
import { assertAllowed } from "../../kernel/access/token-limits";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { topics } from "../../kernel/topics";
import { transact } from "../../kernel/transact";
import { pauseForLeaver } from "../schedules/set-timer";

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
    const { tx } = change;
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
    const { userId, role: from } = member;
    if (from === to) return;

    const where = { teamId_userId: { teamId, userId } };
    await (to ? tx.membership.update({ where, data: { role: to } }) : tx.membership.delete({ where }));
    // An invitation that this member made earlier would let them back in, or give a role that they no longer
    // have.
    const mayGive = to && allows(to, "administer") ? ROLES.slice(0, ROLES.indexOf(to) + 1) : [];
    await tx.invitation.deleteMany({ where: { teamId, inviterId: userId, role: { notIn: mayGive } } });
    if (!to || !allows(to, "steer")) await pauseForLeaver(change, teamId, userId);
    if (to) await audit(change, scope, caller, "member.role_changed", `${email}, from ${from} to ${to}`);
    else await audit(change, scope, caller, "member.removed", `${email}, who was ${from}`);
    change.signal(topics.access(userId));
  });
}
