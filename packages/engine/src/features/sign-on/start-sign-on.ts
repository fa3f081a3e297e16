import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";
import { explainFailure } from "./explain-failure";
import { createMappedTeams } from "./follow-groups";
import { discover } from "./provider";

/** Makes the map's teams, and logs what the operator should know. A provider that is down delays nothing. */
export async function startSignOn(engine: Engine): Promise<void> {
  const { db, env, log } = engine;
  if (!env.signOn) return;
  await transact(engine, async (change) => {
    await createMappedTeams(change);
    // Whoever was unlinked while there was no map still has what an earlier map gave.
    const where = { signOn: null, memberships: { some: { mappedRole: { not: null } } } };
    for (const { id } of await change.tx.user.findMany({ where })) await change.enqueue("signOn.recheck", id);
  });
  const mapped = env.signOn.teams.map(({ team }) => team);
  const others = await db.team.findMany({
    where: {
      slug: { in: mapped },
      members: { none: { role: "owner", user: { isOperator: true } } },
    },
    include: { members: { where: { role: "owner" }, include: { user: true } } },
  });
  for (const { slug: team, members } of others)
    log.warn(
      { team, owners: members.map(({ user }) => user.email) },
      "LAZY_OIDC_TEAMS puts people in a team that others own. Check that it is the team that you mean",
    );
  const dropped = await db.team.findMany({
    where: { slug: { notIn: mapped }, members: { some: { mappedRole: { not: null } } } },
  });
  for (const { slug: team } of mapped.length ? dropped : [])
    log.warn(
      { team, mapped },
      "LAZY_OIDC_TEAMS no longer names this team, so its groups' members will lose it. Check the map for a typo",
    );
  discover(engine).catch((error: unknown) =>
    log.warn({ cause: explainFailure(error).message }, "Single sign-on does not work at the moment"),
  );
}
