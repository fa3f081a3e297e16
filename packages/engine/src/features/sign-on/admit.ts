import { LazyError, unlessExpected } from "@lazy/core/errors";
import { type Claims, describeUnread, type Groups, readGroups, readProfile } from "@lazy/core/sign-on/claims";
import type { Intent } from "@lazy/core/sign-on/intent";
import { rolesOf } from "@lazy/core/sign-on/team-map";
import type { Engine } from "../../kernel/engine";
import { mailMoveLink } from "../accounts/passwords";
import { showInvitation } from "../teams/invitations";
import type { Provider } from "./provider";

/**
 * The account to make for a login that has none. An issuer may confirm anyone in the world, so that is not
 * enough: it takes a mapped group, an invitation or open sign-up.
 */
export async function admit(
  engine: Engine,
  provider: Provider,
  claims: Claims,
  intent: Intent,
): Promise<{ email: string; name: string }> {
  const { db, env } = engine;
  if (!(await db.user.count({ where: { isOperator: true } })))
    throw new LazyError(
      "forbidden",
      "Lazy is not set up yet. Open the set-up link that it printed at its start.",
    );
  const { email, name, isUnverified } = readProfile(claims);
  if (!email)
    throw new LazyError(
      "sign_on_refused",
      "The provider sent no email address for you. Add one there, or ask the operator to allow Lazy the scope email.",
    );
  if (isUnverified)
    throw new LazyError(
      "forbidden",
      `The provider says that ${email} is not verified. Verify it there, then try again.`,
    );
  const holder = await db.user.findUnique({ where: { email }, include: { signOn: true } });
  if (holder) {
    const isLinked = holder.signOn?.issuer === provider.server.issuer;
    const next = await wayToLink(engine, { ...holder, isLinked });
    throw new LazyError(
      "taken",
      `An account here has the address ${email}, but is not linked to this login. ${next}`,
    );
  }

  const groups = readGroups(claims, provider.groupsClaim);
  if (intent.kind === "join") await showInvitation(engine, intent);
  else if (!Array.isArray(groups) || rolesOf(provider.teams, groups).size === 0) {
    if (!env.openSignUp)
      throw new LazyError("forbidden", `${email} has no account here. ${wayIn(provider, groups)}`);
    await engine.rateLimits.count("signUp", "install");
  }
  return { email, name };
}

async function wayToLink(
  engine: Engine,
  { email, isOperator, isLinked }: { email: string; isOperator: boolean; isLinked: boolean },
): Promise<string> {
  if (engine.env.passwords || isOperator)
    return "Sign in with its password, or reset that, and link it on your account page.";
  const isMailed =
    !isLinked && engine.env.mail && (await mailMoveLink(engine, email).then(() => true, unlessExpected));
  const link = isMailed ? "open the link that was just mailed to you" : "ask the operator for a reset link";
  return `Link it on your account page in a browser that is still signed in, or ${link}.`;
}

function wayIn({ teams, groupsClaim }: Provider, groups: Groups): string {
  if (teams.length === 0) return "Ask your team for an invitation link.";
  const unread = describeUnread(groups, groupsClaim);
  return `${unread ?? "None of your groups gives you a team."} To get in, ask for a team's group or an invitation link.`;
}
