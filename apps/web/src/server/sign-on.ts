import { isLazyError } from "@lazy/core/errors";
import { intentOf, PROBLEM_COOKIE, SIGN_ON_PARAMETER } from "@lazy/core/sign-on/intent";
import { clip, harmless } from "@lazy/core/text/harmless";
import { enterWithSignOn } from "@lazy/engine/features/sign-on/enter";
import { explainFailure } from "@lazy/engine/features/sign-on/explain-failure";
import { authMethodOf, discover, type Provider, scopesOf } from "@lazy/engine/features/sign-on/provider";
import type { Engine } from "@lazy/engine/kernel/engine";
import type { NextRequest } from "next/server";
import { type Account, AuthError, customFetch, type Profile } from "next-auth";
import type { OIDCConfig } from "next-auth/providers";

const STEP = /^\/api\/auth\/(signin|callback)\/oidc$/;
const PROBLEM_CHARS = 600;
const PROBLEM_SECONDS = 300;

/** One request's part in a sign-on: the provider for next-auth, and where the browser goes afterwards. */
export type SignOnStep = {
  /** False for next-auth's other requests, which only list the provider. */
  isUnderWay: boolean;
  provider: OIDCConfig<Profile>;
  /** Returns the account to open a session for, or null to keep the browser's own. */
  enter(account: Account, profile: Profile | undefined, signedInAs: string | null): Promise<string | null>;
  fail(error: unknown): void;
  /** next-auth knows only one error page, and tells it nothing of the cause. */
  answer(byNextAuth: () => Promise<Response>): Promise<Response>;
};

function oidcConfig(engine: Engine, found: Provider | null): OIDCConfig<Profile> {
  const { name = "", issuer, clientId, clientSecret } = engine.env.signOn ?? {};
  return {
    ...{ id: "oidc", type: "oidc", name, issuer, clientId, clientSecret },
    checks: ["pkce", "state", "nonce"],
    profile: ({ sub }) => ({ id: sub ?? undefined }),
    ...(found && {
      authorization: { params: { ...found.parameters, scope: scopesOf(found) } },
      client: { token_endpoint_auth_method: authMethodOf(found) },
      [customFetch]: found.fetch,
    }),
  };
}

/** The page that the sign-on was to end on, which carries its intent. */
async function targetOf(engine: Engine, request: NextRequest, cookie: string): Promise<URL> {
  const { publicUrl } = engine.env;
  const given =
    request.method === "POST"
      ? new URLSearchParams(await request.clone().text()).get("callbackUrl")
      : request.cookies.get(cookie)?.value;
  const url = given && URL.canParse(given, publicUrl) ? new URL(given, publicUrl) : null;
  return url?.origin === publicUrl ? url : new URL(publicUrl);
}

export async function signOnStep(
  engine: Engine,
  request: NextRequest,
  callbackCookie: string,
): Promise<SignOnStep> {
  const { publicUrl } = engine.env;
  const isStep = STEP.test(request.nextUrl.pathname);
  const target = isStep ? await targetOf(engine, request, callbackCookie) : new URL(publicUrl);
  const intent = intentOf(target);
  let failure: unknown;
  let destination: string | undefined;
  const fail = (error: unknown) => {
    // next-auth drops the provider's reason from this error. It has checked the state, so the query's is genuine.
    const isRefusal = error instanceof AuthError && error.type === "OAuthCallbackError";
    const query = request.nextUrl.searchParams;
    failure ??= isRefusal
      ? { error: query.get("error"), error_description: query.get("error_description") }
      : error;
    return null;
  };
  const found = isStep ? await discover(engine).catch(fail) : null;

  function sendBack(): Response {
    const { message } = explainFailure(failure);
    engine.log.warn({ cause: message, ...(!isLazyError(failure) && { err: failure }) }, "A sign-on failed");
    const next = new URLSearchParams({ next: target.pathname + target.search });
    const page = intent.kind === "sign_in" ? new URL(`/sign-in?${next}`, publicUrl) : target;
    page.searchParams.set(SIGN_ON_PARAMETER, "failed");
    const cookie = `${PROBLEM_COOKIE}=${encodeURIComponent(clip(harmless(message), PROBLEM_CHARS))}; Path=/; SameSite=Lax; Max-Age=${PROBLEM_SECONDS}`;
    const headers = { "set-cookie": cookie };
    // The page asks for the first step with `fetch`, and then goes where the answer says.
    if (request.method === "POST") return Response.json({ url: page.href }, { headers });
    return new Response(null, { status: 302, headers: { ...headers, location: page.href } });
  }

  return {
    isUnderWay: isStep,
    provider: oidcConfig(engine, found),
    fail,
    async enter(account, profile, signedInAs) {
      const { access_token: accessToken, refresh_token: refreshToken } = account;
      if (!found || !accessToken || !profile?.sub) throw new Error("The provider's answer has no token.");
      const claims = { ...profile, sub: profile.sub };
      const entered = await enterWithSignOn(engine, found, {
        claims,
        accessToken,
        refreshToken,
        answer: { ...account },
        intent,
        signedInAs,
      });
      if (intent.kind !== "sign_in")
        destination = intent.kind === "link" ? "/account" : `/${entered.team ?? ""}`;
      return intent.kind === "link" ? null : entered.userId;
    },
    async answer(byNextAuth) {
      const response = failure ? null : await byNextAuth();
      if (!response || failure) return sendBack();
      if (destination) response.headers.set("location", publicUrl + destination);
      return response;
    },
  };
}
