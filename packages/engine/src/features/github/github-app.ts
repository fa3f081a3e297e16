import { isIP } from "node:net";
import { bareHost, isPublicAddress } from "@lazy/core/access/addresses";
import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, secretInput } from "@lazy/core/text/inputs";
import { appManifest, convertManifest, newAppUrl } from "@lazy/forge/github/app";
import { apiUrlOf, GITHUB_COM } from "@lazy/forge/github/site";
import { z } from "zod";
import { siteOf } from "../../connections/open-forge";
import type { Person } from "../../kernel/access/caller";
import type { Engine } from "../../kernel/engine";
import { transact } from "../../kernel/transact";
import { webAddressInput } from "../forges/connect-project";
import { webhookUrl } from "../forges/receive-delivery";
import { issueTicket, readTicket } from "./tickets";

export const installedUrl = ({ env }: Engine): string => `${env.publicUrl}/account/github/installed`;

/** The parameters that GitHub redirects back with. */
export const returnInput = z.object({ code: secretInput, state: secretInput });

export type AppView = { name: string; url: string; has_webhook: boolean };

export async function showApp({ db }: Engine): Promise<AppView | null> {
  const app = await db.githubApp.findFirst();
  return app && { name: app.slug, url: app.htmlUrl, has_webhook: app.sealedWebhookSecret !== null };
}

async function assertMayCreate(engine: Engine, caller: Person): Promise<void> {
  if (!caller.isOperator)
    throw new LazyError("forbidden", "Only the operator of this install can create its GitHub App.");
  const inUse = await engine.db.forgeLink.count({ where: { installationId: { not: null } } });
  if (inUse)
    throw new LazyError(
      "taken",
      "Projects use this install's GitHub App. Disconnect them before you replace it.",
    );
}

export const beginAppInput = z.object({
  github_url: webAddressInput.default(GITHUB_COM),
  organization: lineInput(LIMITS.nameChars).optional(),
});

/** The form that the operator's browser posts to GitHub. */
export async function beginApp(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof beginAppInput>,
): Promise<{ action: string; manifest: string }> {
  await assertMayCreate(engine, caller);
  const { publicUrl } = engine.env;
  const host = bareHost(new URL(publicUrl));
  const webUrl = new URL(input.github_url).origin;
  const addresses = isIP(host) ? [host] : await engine.resolveHost(host).catch(() => []);
  // An Enterprise Server may be on the same private network.
  const isReachable = webUrl !== GITHUB_COM || addresses.some(isPublicAddress);
  return {
    action: newAppUrl(webUrl, input.organization, issueTicket(engine, caller, "app", webUrl)),
    manifest: appManifest(`Lazy on ${host}`.slice(0, 34), {
      home: publicUrl,
      created: `${publicUrl}/account/github/created`,
      // After an installation, GitHub redirects to the first callback.
      callbacks: [installedUrl(engine), `${publicUrl}/api/auth/callback/github`],
      webhook: isReachable ? webhookUrl(engine, "github") : null,
    }),
  };
}

export async function finishApp(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof returnInput>,
): Promise<AppView | null> {
  await assertMayCreate(engine, caller);
  const webUrl = readTicket<string>(engine, caller, "app", input.state);
  const apiUrl = apiUrlOf(webUrl);
  const made = await convertManifest(siteOf(engine, { apiUrl, setByOperator: true }), input.code);
  const seal = (secret: string) => engine.secrets.seal(secret, made.id);
  const app = {
    appId: made.id,
    slug: made.slug,
    htmlUrl: made.html_url,
    webUrl,
    apiUrl,
    clientId: made.client_id,
    sealedClientSecret: seal(made.client_secret),
    sealedPrivateKey: seal(made.pem),
    sealedWebhookSecret: made.webhook_secret && seal(made.webhook_secret),
  };
  await transact(engine, async ({ tx }) => {
    // Drop the identities on the previous GitHub, since nobody could see or unlink them any more.
    const replaced = await tx.githubApp.findFirst({ where: { apiUrl: { not: apiUrl } } });
    if (replaced) await tx.identity.deleteMany({ where: { issuer: replaced.apiUrl } });
    await tx.installation.deleteMany();
    await tx.githubApp.upsert({ where: { id: 1 }, create: app, update: app });
  });
  return showApp(engine);
}
