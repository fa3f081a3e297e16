import type { Role } from "@lazy/core/access/roles";
import type { Person } from "../access/caller";
import { visibleProjects, visibleTeams } from "../access/scope";
import type { Engine } from "../engine";

export type AccountView = {
  id: string;
  email: string;
  name: string;
  is_operator: boolean;
  github_login: string | null;
  teams: { slug: string; role: Role; projects: string[] }[];
};

export async function showAccount(engine: Engine, caller: Person): Promise<AccountView> {
  const [user, teams, projects] = await Promise.all([
    engine.db.user.findUnique({ where: { id: caller.userId }, select: { githubLogin: true } }),
    visibleTeams(engine, caller),
    visibleProjects(engine, caller),
  ]);
  return {
    id: caller.userId,
    email: caller.email,
    name: caller.name,
    is_operator: caller.isOperator,
    github_login: user?.githubLogin ?? null,
    teams: teams.map(({ team, role }) => ({
      slug: team.slug,
      role,
      projects: projects.filter((scope) => scope.team.id === team.id).map(({ project }) => project.slug),
    })),
  };
}
