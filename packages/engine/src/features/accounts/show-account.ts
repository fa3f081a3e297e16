import type { Role } from "@lazy/core/access/roles";
import { describeUnread } from "@lazy/core/sign-on/claims";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { visibleProjects, visibleTeams } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { githubLoginOf } from "../github/sign-in";
import { mayUsePassword, newAccountInput } from "./new-account";

export type AccountView = {
  id: string;
  email: string;
  name: string;
  is_operator: boolean;
  github_login: string | null;
  /** Whether this person can sign in with a password. */
  has_password: boolean;
  /** Null if the install has no single sign-on. `problem` says why the person's groups cannot be read. */
  sign_on: { name: string; login: string | null; problem: string | null } | null;
  /** Null if the install sends no mail. */
  wants_mail: boolean | null;
  teams: { slug: string; role: Role; projects: string[] }[];
};

const isSameIssuer = (one: string, other: string): boolean => new URL(one).href === new URL(other).href;

export async function showAccount(engine: Engine, caller: Person): Promise<AccountView> {
  const { signOn } = engine.env;
  const [user, github_login, teams, projects] = await Promise.all([
    engine.db.user.findUniqueOrThrow({
      where: { id: caller.userId },
      include: { signOn: true },
    }),
    githubLoginOf(engine, caller.userId),
    visibleTeams(engine, caller),
    visibleProjects(engine, caller),
  ]);
  return {
    id: caller.userId,
    email: caller.email,
    name: caller.name,
    is_operator: caller.isOperator,
    github_login,
    has_password: mayUsePassword(engine.env, user),
    sign_on: signOn && {
      name: signOn.name,
      // A link to an earlier issuer signs nobody in, so the page must offer a new one.
      login: user.signOn && isSameIssuer(user.signOn.issuer, signOn.issuer) ? user.signOn.login : null,
      problem: signOn.teams.length ? describeUnread(user.signOn?.groupsProblem, signOn.groupsClaim) : null,
    },
    wants_mail: engine.env.mail && user.wantsMail,
    teams: teams.map(({ team, role }) => ({
      slug: team.slug,
      role,
      projects: projects.filter((scope) => scope.team.id === team.id).map(({ project }) => project.slug),
    })),
  };
}

export const editAccountInput = z
  .object({ name: newAccountInput.shape.name, wants_mail: z.boolean() })
  .partial();

export async function editAccount(
  engine: Engine,
  caller: Person,
  { name, wants_mail: wantsMail }: z.infer<typeof editAccountInput>,
): Promise<void> {
  await engine.db.user.update({ where: { id: caller.userId }, data: { name, wantsMail } });
}
