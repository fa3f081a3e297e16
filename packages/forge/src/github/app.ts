import { LazyError } from "@lazy/core/errors";
import type { Account, Repository } from "@lazy/core/forge/facts";
import { z } from "zod";
import type { Site } from "../forge-kind";
import { withForgeErrors } from "../http/failures";
import { id, line, link } from "../http/shapes";
import { createClient } from "./client";
import { EVENTS } from "./deliveries";
import { APP_PERMISSIONS } from "./permissions";
import * as shapes from "./shapes";
import { GITHUB } from "./site";

// Creates the GitHub App, and lists the repositories that a person may connect to a team.

export type AppAddresses = { home: string; created: string; callbacks: string[]; webhook: string | null };

/** GitHub refuses a webhook that it cannot reach, so an install with no public address asks for none. */
export function appManifest(name: string, addresses: AppAddresses): string {
  const { home, created, callbacks, webhook } = addresses;
  return JSON.stringify({
    name,
    url: home,
    redirect_url: created,
    callback_urls: callbacks,
    request_oauth_on_install: true,
    // A private App can be installed only by the account that owns it.
    public: true,
    default_permissions: APP_PERMISSIONS,
    ...(webhook && { hook_attributes: { url: webhook }, default_events: EVENTS }),
  });
}

export function newAppUrl(webUrl: string, organization: string | undefined, state: string): string {
  const owner = organization ? `/organizations/${encodeURIComponent(organization)}` : "";
  return `${webUrl}${owner}/settings/apps/new?${new URLSearchParams({ state })}`;
}

const appShape = z.object({
  id: id,
  slug: line,
  html_url: link,
  client_id: line,
  client_secret: z.string(),
  webhook_secret: z.string().nullable(),
  pem: z.string(),
});

export function convertManifest(site: Site, code: string): Promise<z.infer<typeof appShape>> {
  return withForgeErrors(GITHUB.name, async () =>
    appShape.parse(
      (await createClient(site).request("POST /app-manifests/{code}/conversions", { code })).data,
    ),
  );
}

export type OAuthApp = { webUrl: string; clientId: string; clientSecret: string };

export function authorizeUrl(
  app: Omit<OAuthApp, "clientSecret">,
  redirect_uri: string,
  state: string,
): string {
  return `${app.webUrl}/login/oauth/authorize?${new URLSearchParams({ client_id: app.clientId, redirect_uri, state })}`;
}

/** Exchanges an OAuth code for the person's access token. */
export function exchangeOAuthCode(site: Site, app: OAuthApp, code: string): Promise<string> {
  return withForgeErrors(GITHUB.name, async () => {
    const { data } = await createClient({ ...site, apiUrl: app.webUrl }).request(
      "POST /login/oauth/access_token",
      {
        client_id: app.clientId,
        client_secret: app.clientSecret,
        code,
        headers: { accept: "application/json" },
      },
    );
    const token = z.object({ access_token: z.string() }).safeParse(data).data?.access_token;
    if (token) return token;
    throw new LazyError(
      "forge_refused",
      "GitHub no longer takes this code. Start again from the team's settings.",
    );
  });
}

export function ownerOfToken(site: Site, token: string): Promise<Account> {
  const client = createClient(site, async () => token);
  return withForgeErrors(GITHUB.name, async () =>
    shapes.account.parse((await client.request("GET /user")).data),
  );
}

export type UserInstallation = { id: string; account: string; repositories: Repository[] };

const installationShape = z.object({
  id: id,
  account: z.object({ login: line.optional(), slug: line.optional() }).nullable(),
});

/** The App's installations that a person can see, each with only the repositories that they may push to. */
export function installationsOf(site: Site, token: string): Promise<UserInstallation[]> {
  const { paginate } = createClient(site, async () => token);
  return withForgeErrors(GITHUB.name, async () => {
    const found: UserInstallation[] = [];
    const installations = await paginate("GET /user/installations", { per_page: 100 });
    for (const { id, account } of z.array(installationShape).parse(installations)) {
      const listed = await paginate("GET /user/installations/{installation_id}/repositories", {
        installation_id: Number(id),
        per_page: 100,
      });
      const repositories = z
        .array(shapes.repository)
        .parse(listed)
        .flatMap(({ mayPush, ...repository }) => (mayPush ? repository : []));
      found.push({ id, account: account?.login ?? account?.slug ?? id, repositories });
    }
    return found;
  });
}
