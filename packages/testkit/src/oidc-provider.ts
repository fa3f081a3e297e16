import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { id: "lazy-test", secret: "a secret with + and % in it" };
const DAY_S = 86_400;

const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,"><form method="post">
<label>Login <input name="login"></label><button>Allow</button><button name="deny" value="1">Deny</button></form>`;

/**
 * A real OIDC provider on loopback, with one client. Its ID tokens hold only `sub`, and all else is in userinfo.
 * A refresh token works once. `people` has each login's claims, and a test may change all that it returns.
 * `nameOf` gives its issuer, where it is reached by another address.
 */
export async function startOidcProvider(lazyUrl = "http://localhost", nameOf = (address: string) => address) {
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  const issuer = nameOf(`http://127.0.0.1:${port}`);
  const redirect_uri = `${lazyUrl}/api/auth/callback/oidc`;
  const state = {
    people: new Map<string, object>(),
    secret: CLIENT.secret,
    givesRefreshTokens: true,
    /** Added to each answer that has tokens. */
    extra: {},
    /** Requests for this path are answered with 503. */
    failing: "",
    /** The query of each request to sign in. */
    asked: [] as URLSearchParams[],
  };
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const oidc = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: [redirect_uri],
        grant_types: ["authorization_code", "refresh_token"],
      },
    ],
    jwks: { keys: [key] },
    cookies: { keys: [randomBytes(16).toString("hex")] },
    claims: {
      email: ["email", "email_verified"],
      profile: ["name", "preferred_username"],
      groups: ["groups", "_claim_names", "hasgroups"],
    },
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(
      ["AccessToken", "IdToken", "RefreshToken", "Grant", "Interaction", "Session"].map((kind) => [
        kind,
        DAY_S,
      ]),
    ),
    clientBasedCORS: () => false,
    expiresWithSession: () => false,
    issueRefreshToken: () => state.givesRefreshTokens,
    rotateRefreshToken: true,
    findAccount: (_, sub) =>
      state.people.has(sub)
        ? { accountId: sub, claims: () => ({ sub, ...state.people.get(sub) }) }
        : undefined,
  });
  oidc.proxy = true;
  oidc.Client.prototype.compareClientSecret = (given) => given === state.secret;
  oidc.use(async (context, next) => {
    await next();
    if (context.body?.access_token) Object.assign(context.body, state.extra);
  });

  function newGrant(accountId: string, scope: string): Promise<string> {
    const grant = new oidc.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope(scope);
    return grant.save();
  }

  async function interact(request, response) {
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
    const form = new URLSearchParams(await text(request));
    const { params } = await oidc.interactionDetails(request, response);
    const accountId = form.get("login");
    const result = form.has("deny")
      ? { error: "access_denied" }
      : { login: { accountId }, consent: { grantId: await newGrant(accountId, params.scope) } };
    return oidc.interactionFinished(request, response, result);
  }

  const serve = oidc.callback();
  http.on("request", (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (pathname === state.failing) return response.writeHead(503).end();
    if (pathname === "/auth") state.asked.push(searchParams);
    request.headers["x-forwarded-proto"] = new URL(issuer).protocol.slice(0, -1);
    // It forgets who signed in, so that one browser can be several people.
    request.headers.cookie = request.headers.cookie?.replace(/_session[^;]*;? ?/g, "") ?? "";
    return pathname.startsWith("/interaction/") ? interact(request, response) : serve(request, response);
  });
  const close = () => new Promise<void>((resolve) => http.close(() => resolve()).closeAllConnections());

  return Object.assign(state, {
    issuer,
    env: { LAZY_OIDC_ISSUER: issuer, LAZY_OIDC_CLIENT_ID: CLIENT.id, LAZY_OIDC_CLIENT_SECRET: CLIENT.secret },
    close,

    /** Refuses connections until the returned function is called. */
    async goDown() {
      await close();
      return async () => void (await once(http.listen(port, "127.0.0.1"), "listening"));
    },

    /** What next-auth holds once this person has come back from the provider. */
    async tokensFor(accountId: string, scope: string) {
      const client = await oidc.Client.find(CLIENT.id);
      const fields = { accountId, client, scope, grantId: await newGrant(accountId, scope) };
      return {
        claims: { sub: accountId },
        answer: state.extra,
        accessToken: await new oidc.AccessToken(fields).save(),
        refreshToken: state.givesRefreshTokens ? await new oidc.RefreshToken(fields).save() : undefined,
      };
    },
  });
}
