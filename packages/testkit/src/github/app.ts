import { generateKeyPairSync, randomBytes, verify } from "node:crypto";
import type { Host, HostedRepository } from "./repository";
import { reply } from "./routes";

export type Grant = {
  login: string;
  repositories?: number[];
  scopes?: string[];
  permissions?: Record<string, string>;
};

const secret = () => randomBytes(20).toString("hex");

/** The stand-in's one App: its manifest flow, its tokens, and the pages that send a person back with a code. */
export function hostApp(host: Host, repositories: HostedRepository[], tokens: Map<string, Grant>) {
  const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const codes = new Map<string, string>();
  const json = {
    id: host.nextId(),
    slug: "lazy-test",
    html_url: `${host.url}/apps/lazy-test`,
    owner: host.user("operator"),
    client_id: "client",
    client_secret: secret(),
    webhook_secret: secret(),
    pem: keys.privateKey.export({ type: "pkcs1", format: "pem" }),
  };
  const installed = (id: string | number) =>
    repositories.filter(({ installation }) => installation === Number(id));

  function sendBack(address: string, url: URL, more = {}): Response {
    const code = secret();
    codes.set(code, self.browsingAs);
    const query = new URLSearchParams({ code, state: url.searchParams.get("state") ?? "", ...more });
    return Response.redirect(`${address}?${query}`, 302);
  }

  function takeCode(code: string): string | undefined {
    const login = codes.get(code);
    codes.delete(code);
    return login;
  }

  function isOwnJwt(token: string): boolean {
    const [header, claims = "", signature = ""] = token.split(".");
    if (
      !verify(
        "sha256",
        Buffer.from(`${header}.${claims}`),
        keys.publicKey,
        Buffer.from(signature, "base64url"),
      )
    )
      return false;
    return String(JSON.parse(Buffer.from(claims, "base64url").toString()).iss) === String(json.id);
  }

  const self = {
    json,
    manifest: null,
    /** Who is signed in to GitHub in the browser. */
    browsingAs: "operator",

    async page(request: Request, url: URL): Promise<Response | null> {
      if (url.pathname.endsWith("/settings/apps/new")) {
        self.manifest = JSON.parse(String((await request.formData()).get("manifest")));
        return sendBack(self.manifest.redirect_url, url);
      }
      if (url.pathname === `/apps/${json.slug}/installations/new`) {
        const own = repositories.filter(({ writers }) => writers.has(self.browsingAs));
        for (const repository of own) repository.installation = repository.json.owner.id;
        return sendBack(self.manifest.callback_urls[0], url, { setup_action: "install" });
      }
      if (url.pathname === "/login/oauth/authorize") {
        const address = url.searchParams.get("redirect_uri");
        return self.manifest.callback_urls.includes(address)
          ? sendBack(address, url)
          : new Response("Wrong redirect_uri", { status: 400 });
      }
      if (url.pathname !== "/login/oauth/access_token") return null;
      const text = await request.text();
      const sent = text.startsWith("{") ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
      const basic = atob(request.headers.get("authorization")?.slice("Basic ".length) ?? "").split(":")[1];
      const login = (sent.client_secret ?? basic) === json.client_secret && takeCode(sent.code);
      if (!login) return Response.json({ error: "bad_verification_code" });
      const access_token = secret();
      tokens.set(access_token, { login });
      return Response.json({ access_token, token_type: "bearer", scope: "" });
    },

    /** These need no token of the usual kind. */
    openRoutes: {
      "POST /app-manifests/{code}/conversions": ({ at }) =>
        takeCode(at.code) ? reply(201, json) : reply(404, { message: "Not Found" }),
      "POST /app/installations/{installation_id}/access_tokens": ({ at, token, body }) => {
        if (!isOwnJwt(token)) return reply(401, { message: "Bad credentials" });
        const ids = installed(at.installation_id).map((repository) => repository.json.id);
        if (!body.repository_ids.every((id) => ids.includes(id)))
          return reply(422, { message: "No such repository" });
        const made = `ghs_${secret()}`;
        const permissions = self.manifest.default_permissions;
        tokens.set(made, { login: `${json.slug}[bot]`, repositories: body.repository_ids, permissions });
        const expires_at = new Date(Date.now() + 3_600_000).toISOString();
        return reply(201, { token: made, expires_at, permissions });
      },
    },

    routes: {
      "GET /user": ({ login }) => ({ ...host.user(login), user_view_type: "public" }),
      // Everyone can read every repository here, and so sees every installation.
      "GET /user/installations": () => {
        const owners = new Set(
          repositories.filter(({ installation }) => installation).map(({ json }) => json.owner),
        );
        return {
          total_count: owners.size,
          installations: [...owners].map((account) => ({ id: account.id, account })),
        };
      },
      "GET /user/installations/{installation_id}/repositories": ({ login, at }) => {
        const found = installed(at.installation_id).map(({ json, writers }) => ({
          ...json,
          permissions: { push: writers.has(login) },
        }));
        return { total_count: found.length, repositories: found };
      },
    },
  };
  return self;
}
