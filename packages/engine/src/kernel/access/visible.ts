import { allows, type Role, roleInProject } from "@lazy/core/access/roles";
import { cappedRole, isForOneProject } from "@lazy/core/access/tokens";
import type { Project, Team } from "@lazy/db/client";
import type { Engine } from "../engine";
import type { Person } from "./caller";

// The teams and projects that a person is in, less those that their token does not reach.

/** `role` is the caller's role, lowered to the scope of their token. */
export type TeamScope = { team: Team; role: Role };
/** `role` is the caller's role in this project. */
export type ProjectScope = TeamScope & { project: Project };

type Wanted = { team?: string | undefined; slug?: string };

export async function visibleTeams(engine: Engine, caller: Person, slug?: string): Promise<TeamScope[]> {
  const { limits } = caller;
  // Whatever it may do in its project, a token for one project is no admin of the team.
  const scope = isForOneProject(limits) && limits.scope === "admin" ? "steer" : limits.scope;
  return (await ownTeams(engine, caller, slug)).map(({ team, role }) => ({
    team,
    role: cappedRole(role, scope),
  }));
}

export async function visibleProjects(
  engine: Engine,
  caller: Person,
  wanted: Wanted = {},
): Promise<ProjectScope[]> {
  return (await ownProjects(engine, caller, wanted)).map((own) => capped(caller, own));
}

/** The projects whose tasks may wait for this person, even if their token can only read. */
export async function steeredProjects(engine: Engine, caller: Person): Promise<ProjectScope[]> {
  const steered = (await ownProjects(engine, caller, {})).filter(({ role }) => allows(role, "steer"));
  return steered.map((own) => capped(caller, own));
}

function capped({ limits }: Person, own: ProjectScope): ProjectScope {
  return { ...own, role: cappedRole(own.role, limits.scope) };
}

function ownTeams({ db }: Engine, { userId, limits }: Person, slug?: string): Promise<TeamScope[]> {
  return db.membership.findMany({
    where: { userId, team: { slug: slug?.toLowerCase(), AND: { slug: limits.only?.split("/")[0] } } },
    select: { team: true, role: true },
    orderBy: { team: { slug: "asc" } },
  });
}

async function ownProjects(engine: Engine, caller: Person, wanted: Wanted): Promise<ProjectScope[]> {
  const teams = await ownTeams(engine, caller, wanted.team);
  const projects = await engine.db.project.findMany({
    where: {
      teamId: { in: teams.map(({ team }) => team.id) },
      slug: wanted.slug?.toLowerCase(),
      AND: { slug: caller.limits.only?.split("/")[1] },
    },
    include: { admins: { where: { userId: caller.userId } } },
    orderBy: { slug: "asc" },
  });
  return teams.flatMap(({ team, role }) =>
    projects
      .filter((project) => project.teamId === team.id)
      .map(({ admins, ...project }) => ({ team, project, role: roleInProject(role, admins.length > 0) })),
  );
}
