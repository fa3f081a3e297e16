import { LazyError } from "@lazy/core/errors";
import type { LoginView } from "@lazy/core/forge/views";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, secretInput } from "@lazy/core/text/inputs";
import type { ForgeLink } from "@lazy/db/client";
import { forgeKind } from "@lazy/forge/forges";
import { z } from "zod";
import { linkIdentity } from "../../connections/identities";
import type { Person } from "../../kernel/access/caller";
import { visibleProjects } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { ownerOfToken } from "./token-owner";

// A member's login on each forge. It makes their @lazy there their own request.

export const forgeAddressInput = z.object({ api_url: lineInput(LIMITS.addressChars) });
export const linkLoginInput = forgeAddressInput.extend({ token: secretInput });

/** One link for each forge that the person's projects are connected to. */
async function forgesOf(engine: Engine, caller: Person): Promise<ForgeLink[]> {
  const projectId = { in: (await visibleProjects(engine, caller)).map(({ project }) => project.id) };
  return engine.db.forgeLink.findMany({
    where: { projectId },
    distinct: "apiUrl",
    orderBy: [{ apiUrl: "asc" }, { setByOperator: "desc" }],
  });
}

/** Without the App's GitHub, where people link by signing in. */
export async function listLogins(engine: Engine, caller: Person): Promise<LoginView[]> {
  const [links, identities, app] = await Promise.all([
    forgesOf(engine, caller),
    engine.db.identity.findMany({ where: { userId: caller.userId }, orderBy: { issuer: "asc" } }),
    engine.db.githubApp.findFirst({ select: { apiUrl: true } }),
  ]);
  const addresses = new Set([
    ...links.map(({ apiUrl }) => apiUrl),
    ...identities.map(({ issuer }) => issuer),
  ]);
  if (app) addresses.delete(app.apiUrl);
  return [...addresses].map((api_url) => {
    const link = links.find(({ apiUrl }) => apiUrl === api_url);
    const kind = link && forgeKind(link.forge);
    const login = identities.find(({ issuer }) => issuer === api_url)?.login ?? null;
    return { api_url, forge: kind?.words.name ?? null, advice: kind?.advice.login ?? null, login };
  });
}

/** The token only proves whose login it is, and is not stored. */
export async function linkLogin(
  engine: Engine,
  caller: Person,
  { api_url, token }: z.infer<typeof linkLoginInput>,
): Promise<{ login: string }> {
  const link = (await forgesOf(engine, caller)).find(({ apiUrl }) => apiUrl === api_url);
  if (!link)
    throw new LazyError("not_found", "None of your projects is connected to that forge. Connect one first.");
  const { id: subject, login, isBot } = await ownerOfToken(engine, link, token, "login");
  if (isBot) throw new LazyError("invalid", `This is the token of a bot, ${login}. Give one of your own.`);
  if (await linkIdentity(engine, caller.userId, { issuer: api_url, subject, login })) return { login };
  throw new LazyError("taken", `${login} is linked to another account here. Unlink it there first.`);
}

export async function unlinkLogin(
  { db }: Engine,
  { userId }: Person,
  { api_url: issuer }: z.infer<typeof forgeAddressInput>,
): Promise<void> {
  await db.identity.deleteMany({ where: { userId, issuer } });
}
