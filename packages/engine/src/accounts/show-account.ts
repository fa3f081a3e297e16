import type { Role } from "@lazy/core/access/roles";
import type { Person } from "../access/caller";
import { visibleProjects, visibleTeams } from "../access/scope";
import type { Engine } from "../engine";

export type AccountView = {
  id: string;
  email: string;
  name: string;
  is_operator: boolean;
  teams: { slug: string; role: Role; projects: string[] }[];
};

export async function showAccount(engine: Engine, caller: Person): Promise<AccountView> {
  const [teams, projects] = await Promise.all([
    visibleTeams(engine, caller),
    visibleProjects(engine, caller),
  ]);
  return {
    id: caller.userId,
    email: caller.email,
    name: caller.name,
    is_operator: caller.isOperator,
    teams: teams.map(({ team, role }) => ({
      slug: team.slug,
      role,
      projects: projects.filter((scope) => scope.team.id === team.id).map(({ project }) => project.slug),
    })),
  };
}
