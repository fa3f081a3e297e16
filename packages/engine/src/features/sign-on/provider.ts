import { LazyError } from "@lazy/core/errors";
import type { Claims } from "@lazy/core/sign-on/claims";
import * as oauth from "oauth4webapi";
import { guardedFetch } from "../../kernel/access/guarded-fetch";
import type { Engine } from "../../kernel/engine";
import type { SignOnSettings } from "../../kernel/sign-on-env";
import { unreachable } from "./explain-failure";

const TIMEOUT_MS = 15_000;

export type Provider = SignOnSettings & { server: oauth.AuthorizationServer; fetch: typeof fetch };

/** For every request of a sign-in. A host that is down, or answers as one, is `sign_on_unreachable`. */
export function signInFetch(engine: Engine): typeof fetch {
  const send = guardedFetch(engine, { setByOperator: true, ifUnknown: "sign_on_unreachable" }, TIMEOUT_MS);
  return async (url, init) => {
    const response = await send(url, init).catch((error: unknown) => {
      throw unreachable(String(url), error);
    });
    if (response.status < 500 && response.status !== 429) return response;
    await response.body?.cancel();
    throw unreachable(String(url), `it answered ${response.status}`);
  };
}

/** The variables' check allows plain HTTP only for an issuer on loopback. */
function optionsOf({ issuer, fetch }: Pick<Provider, "issuer" | "fetch">) {
  return { [oauth.customFetch]: fetch, [oauth.allowInsecureRequests]: issuer.startsWith("http:") };
}

/** Reads the provider's discovery document, each time, so that a success also says that it is up. */
export async function discover(engine: Engine): Promise<Provider> {
  const { signOn } = engine.env;
  if (!signOn)
    throw new LazyError("forbidden", "This install has no single sign-on. Sign in with a password.");
  const settings = { ...signOn, fetch: signInFetch(engine) };
  const issuer = new URL(signOn.issuer);
  const response = await oauth.discoveryRequest(issuer, optionsOf(settings));
  const server = await oauth.processDiscoveryResponse(issuer, response).catch((error: Error) => {
    const named = (error.cause as { body?: { issuer?: unknown } } | undefined)?.body?.issuer;
    throw new LazyError(
      "sign_on_refused",
      typeof named === "string"
        ? `The provider calls itself ${named}, but LAZY_OIDC_ISSUER is ${signOn.issuer}. Ask the operator to make them the same.`
        : `${signOn.issuer} has no OpenID configuration: it answered ${response.status}, with none. Ask the operator to check LAZY_OIDC_ISSUER.`,
    );
  });
  return { ...settings, server };
}

/** Some providers refuse a scope that they do not know, so the optional ones are asked for only where listed. */
export function scopesOf({ scopes, server, teams, groupsClaim }: Provider): string {
  const optional = ["offline_access", ...(teams.length ? [groupsClaim] : [])];
  const offered = optional.filter((scope) => server.scopes_supported?.includes(scope));
  return [...new Set(["openid", ...(scopes ?? ["profile", "email", ...offered])])].join(" ");
}

/** In the body where possible, since providers disagree on how a header's id and secret are escaped. */
export function authMethodOf({ server }: Provider): "client_secret_basic" | "client_secret_post" {
  const methods = server.token_endpoint_auth_methods_supported;
  return methods?.includes("client_secret_post") ? "client_secret_post" : "client_secret_basic";
}

/** Adds what userinfo says, since some providers keep the groups or the address only there. */
export async function withUserinfo(
  provider: Provider,
  claims: Claims & { sub: string },
  accessToken: string,
): Promise<Claims> {
  const { server, clientId: client_id } = provider;
  if (!server.userinfo_endpoint) return claims;
  const response = await oauth.userInfoRequest(server, { client_id }, accessToken, optionsOf(provider));
  // Others give an access token that their own userinfo does not take.
  if (!response.ok) {
    await response.body?.cancel();
    return claims;
  }
  const more = await oauth.processUserInfoResponse(server, { client_id }, claims.sub, response);
  // A null in userinfo does not hide what the ID token says.
  return {
    ...more,
    ...claims,
    ...Object.fromEntries(Object.entries(more).filter(([, value]) => value !== null)),
  };
}

export type Tokens = {
  accessToken: string;
  refreshToken: string | undefined;
  claims: Claims & { sub: string };
  /** The token endpoint's whole answer. */
  answer: Record<string, unknown>;
};

export async function refresh(provider: Provider, subject: string, refreshToken: string): Promise<Tokens> {
  const { server, clientId: client_id, clientSecret } = provider;
  // As next-auth sends it. The library's own header also escapes `-` and `_`, which Gitea does not undo.
  const basic = `Basic ${btoa([client_id, clientSecret].map(encodeURIComponent).join(":"))}`;
  const auth: oauth.ClientAuth =
    authMethodOf(provider) === "client_secret_post"
      ? oauth.ClientSecretPost(clientSecret)
      : (_server, _client, _body, headers) => headers.set("authorization", basic);
  const options = optionsOf(provider);
  const response = await oauth.refreshTokenGrantRequest(server, { client_id }, auth, refreshToken, options);
  const tokens = await oauth.processRefreshTokenResponse(server, { client_id }, response);
  const claims = oauth.getValidatedIdTokenClaims(tokens) ?? { sub: subject };
  if (claims.sub !== subject) throw new Error("The refreshed token is about someone else.");
  return { accessToken: tokens.access_token, refreshToken: tokens.refresh_token, claims, answer: tokens };
}
