import { requireApp } from "../../connections/github-app";
import { findByIdentity, linkIdentity } from "../../connections/identities";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";

export type GithubSignIn = { webUrl: string; apiUrl: string; clientId: string; clientSecret: string };

/** Null while the install has no App. */
export async function githubSignIn(engine: Engine): Promise<GithubSignIn | null> {
  const app = await engine.db.githubApp.findFirst();
  if (!app) return null;
  const { webUrl, apiUrl, clientId } = app;
  return { webUrl, apiUrl, clientId, clientSecret: engine.secrets.open(app.sealedClientSecret, app.appId) };
}

export async function offersGithubSignIn({ db }: Engine): Promise<boolean> {
  return (await db.githubApp.count()) > 0;
}

/**
 * Finds the account that a GitHub login signs in to, or links the login for someone who is signed in.
 * A matching email address links nothing, because Lazy does not verify addresses.
 */
export async function enterWithGithub(
  engine: Engine,
  signedInAs: string | null,
  { id: subject, login }: { id: string; login: string },
): Promise<{ userId: string } | { refusal: "unlinked" | "taken" | "off" }> {
  const account = { issuer: (await requireApp(engine)).apiUrl, subject, login };
  if (signedInAs)
    return (await linkIdentity(engine, signedInAs, account)) ? { userId: signedInAs } : { refusal: "taken" };
  // It would be a way round single sign-on.
  if (!engine.env.passwords) return { refusal: "off" };
  const userId = await findByIdentity(engine, account);
  return userId ? { userId } : { refusal: "unlinked" };
}

export async function githubLoginOf({ db }: Engine, userId: string): Promise<string | null> {
  const app = await db.githubApp.findFirst({ select: { apiUrl: true } });
  const identity = app && (await db.identity.findFirst({ where: { userId, issuer: app.apiUrl } }));
  return identity?.login ?? null;
}

export async function unlinkGithub({ db }: Engine, { userId }: Person): Promise<void> {
  const app = await db.githubApp.findFirst({ select: { apiUrl: true } });
  if (app) await db.identity.deleteMany({ where: { userId, issuer: app.apiUrl } });
}
