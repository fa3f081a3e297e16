import { rolesOf, withChosenRole, withMappedRole } from "@lazy/core/sign-on/team-map";
import type { Team } from "@lazy/db/client";
import { SYSTEM } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import { lockMembers, writeMember } from "../teams/members";

const SIGN_ON = { ...SYSTEM, author: "Single sign-on" };

/** Makes the map's missing teams. The operator owns them, so nobody gets one by taking its name first. */
export async function createMappedTeams(change: Change): Promise<void> {
  const { tx, env } = change;
  const slugs = [...new Set(env.signOn?.teams.map(({ team }) => team))].sort();
  const operator = slugs.length > 0 && (await tx.user.findFirst({ where: { isOperator: true } }));
  if (!operator) return;
  const data = slugs.map((slug) => ({ slug }));
  for (const team of await tx.team.createManyAndReturn({ data, skipDuplicates: true }))
    await makeOperatorOwner(change, team, "the team was made for a group");
}

/** Makes this person's memberships what the map gives these groups. With no map, it changes nothing. */
export async function followGroups(change: Change, userId: string, groups: string[]): Promise<void> {
  const { tx, env } = change;
  if (!env.signOn?.teams.length) return;
  const roles = rolesOf(env.signOn.teams, groups);
  const slug = { in: [...roles.keys()] };
  if ((await tx.team.count({ where: { slug } })) < roles.size) await createMappedTeams(change);
  const user = await tx.user.findUniqueOrThrow({ where: { id: userId } });
  const teams = await tx.team.findMany({
    where: { OR: [{ slug }, { members: { some: { userId, mappedRole: { not: null } } } }] },
    orderBy: { id: "asc" },
  });
  for (const team of teams) {
    const members = await lockMembers(change, team.id);
    const before = members.find((member) => member.userId === userId) ?? null;
    const mappedRole = roles.get(team.slug) ?? null;
    if ((before?.mappedRole ?? null) === mappedRole) continue;
    const after = withMappedRole(before, mappedRole);
    await writeMember(change, { team, user, by: SIGN_ON }, before, after);
    // Keeping the last owner would keep someone whom the company has let go.
    if (after?.role !== "owner" && !members.some((other) => other !== before && other.role === "owner"))
      await makeOperatorOwner(change, team, "its last owner lost the group");
  }
}

async function makeOperatorOwner(change: Change, team: Team, why: string): Promise<void> {
  const { tx } = change;
  const user = await tx.user.findFirstOrThrow({ where: { isOperator: true } });
  const before = await tx.membership.findFirst({ where: { teamId: team.id, userId: user.id } });
  const after = withChosenRole(before?.mappedRole ?? null, "owner");
  await writeMember(change, { team, user, by: SIGN_ON, why: `the operator, since ${why}` }, before, after);
}
