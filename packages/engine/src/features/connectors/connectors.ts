import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { type ConnectorView, connectorNameInput } from "@lazy/core/runner/connectors";
import { referenceInput } from "@lazy/core/text/inputs";
import type { Prisma } from "@lazy/db/client";
import { z } from "zod";
import { isOnline, NOT_REVOKED } from "../../connections/team-connectors";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import { CONNECTOR_TOKEN_PREFIX } from "../../kernel/access/resolve-caller";
import { findTeam, type teamInput } from "../../kernel/access/scope";
import { visibleTeams } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { projectName } from "../../kernel/places";
import { newToken, sha256 } from "../../kernel/secrets";
import { transact } from "../../kernel/transact";

export const registerConnectorInput = z.object({
  name: connectorNameInput,
  sandboxed: z.boolean(),
  share_with: z.array(referenceInput).max(LIMITS.listEntries).default([]),
});

/** Gives the connector a new token, which replaces any earlier one and lasts as long as the caller's. */
export async function registerConnector(
  engine: Engine,
  caller: Person,
  { name, sandboxed, share_with }: z.infer<typeof registerConnectorInput>,
): Promise<{ id: string; token: string }> {
  const { userId, credential } = caller;
  const teams = await Promise.all(share_with.map((team) => findTeam(engine, caller, team, "steer")));
  const token = newToken(CONNECTOR_TOKEN_PREFIX);
  return transact(engine, async (change) => {
    const { tx, now } = change;
    const login = await tx.apiToken.findUnique({ where: { tokenHash: sha256(credential?.secret ?? "") } });
    if (!login) throw new LazyError("forbidden", "A connector needs an API token. Run `lazy connect`.");
    const others = await tx.connector.count({ where: { userId, name: { not: name }, ...NOT_REVOKED } });
    if (others >= LIMITS.connectors)
      throw new LazyError(
        "over_limit",
        `You have ${others} connectors, which is the limit. Revoke some first.`,
      );
    const where = { userId_name: { userId, name } };
    const before = await tx.connector.findUnique({ where: { ...where, ...NOT_REVOKED } });
    // The running connector would lose its token, and could no longer save its work.
    if (
      before &&
      isOnline(before, now) &&
      (await tx.run.count({ where: { runnerId: before.id, state: "leased" } }))
    )
      throw new LazyError(
        "busy",
        `Your connector ${name} is running a turn. Stop it first, or choose another --name. If it has just ended, wait 15 seconds.`,
      );
    for (const scope of teams.filter(({ team }) => !before?.sharedWith.includes(team.id)))
      await audit(change, scope, caller, "connector.shared", name);
    const state = {
      sandboxed,
      sharedWith: teams.map(({ team }) => team.id),
      tokenHash: sha256(token),
      apiTokenId: login.id,
      sandboxProblem: null,
      lastSeenAt: now,
    };
    const { id } = await tx.connector.upsert({ where, create: { userId, name, ...state }, update: state });
    return { id, token };
  });
}

export function listOwnConnectors(engine: Engine, caller: Person): Promise<ConnectorView[]> {
  return connectorViews(engine, caller, { userId: caller.userId });
}

/** The connectors that the caller can send the team's tasks to: their own, and any shared with the team. */
export async function listTeamConnectors(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof teamInput>,
): Promise<ConnectorView[]> {
  const { id: teamId } = (await findTeam(engine, caller, input.team, "read")).team;
  const shared = { sharedWith: { has: teamId }, user: { memberships: { some: { teamId } } } };
  return connectorViews(engine, caller, { OR: [{ userId: caller.userId }, shared] });
}

async function connectorViews(
  engine: Engine,
  caller: Person,
  where: Prisma.ConnectorWhereInput,
): Promise<ConnectorView[]> {
  const teams = (await visibleTeams(engine, caller)).map(({ team }) => team);
  const connectors = await engine.db.connector.findMany({
    where: { ...where, ...NOT_REVOKED },
    include: { user: { select: { name: true } } },
    orderBy: { name: "asc" },
  });
  const runs = await engine.db.run.findMany({
    where: {
      state: "leased",
      runnerId: { in: connectors.map(({ id }) => id) },
      teamId: { in: teams.map(({ id }) => id) },
    },
    select: {
      runnerId: true,
      task: { select: { code: true } },
      project: { select: { slug: true, team: true } },
    },
  });
  return connectors.map((connector) => ({
    id: connector.id,
    name: connector.name,
    owner: connector.user.name,
    sandboxed: connector.sandboxed,
    shared_with: teams.filter(({ id }) => connector.sharedWith.includes(id)).map(({ slug }) => slug),
    online: isOnline(connector, engine.now()),
    problem: connector.sandboxProblem,
    last_seen_at: connector.lastSeenAt.toISOString(),
    running: runs
      .filter(({ runnerId }) => runnerId === connector.id)
      .flatMap(({ task, project }) =>
        task ? { code: task.code, project: projectName({ team: project.team, project }) } : [],
      ),
  }));
}

/** The connector's calls are refused from now on, so its turns lose their leases. */
export async function revokeConnector(engine: Engine, caller: Person, { id }: { id: string }): Promise<void> {
  const { count } = await engine.db.connector.updateMany({
    where: { id, userId: caller.userId, ...NOT_REVOKED },
    data: { apiTokenId: null },
  });
  if (!count) throw new LazyError("not_found", "Connector not found. It may have been revoked already.");
}
