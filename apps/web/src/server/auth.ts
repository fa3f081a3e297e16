import { isLazyError } from "@lazy/core/errors";
import {
  checkPassword,
  closeSession,
  openSession,
  readSession,
  SESSION_DAYS,
} from "@lazy/engine/features/accounts/sessions";
import { enterWithGithub, type GithubSignIn, githubSignIn } from "@lazy/engine/features/github/sign-in";
import { signInFetch } from "@lazy/engine/features/sign-on/provider";
import { resumeWithoutGroups } from "@lazy/engine/features/sign-on/suspension";
import { addressOf, resolveCaller, sessionOf } from "@lazy/engine/kernel/access/resolve-caller";
import { sessionCookieName } from "@lazy/engine/kernel/access/session";
import type { Engine } from "@lazy/engine/kernel/engine";
import { NextRequest } from "next/server";
import NextAuth, { CredentialsSignin, customFetch, type NextAuthConfig } from "next-auth";
import { decode, encode } from "next-auth/jwt";
import Credentials from "next-auth/providers/credentials";
import GitHub from "next-auth/providers/github";
import { type SignOnStep, signOnStep } from "./sign-on";

class TooManyTries extends CredentialsSignin {
  override code = "rate_limited";
}

class PasswordsOff extends CredentialsSignin {
  override code = "passwords_off";
}

function githubProvider(
  engine: Engine,
  { webUrl, apiUrl, ...client }: GithubSignIn,
): ReturnType<typeof GitHub> {
  const send = signInFetch(engine);
  const url = `${apiUrl}/user`;
  return GitHub({
    ...client,
    [customFetch]: send,
    enterprise: { baseUrl: webUrl },
    // An older Enterprise Server ignores PKCE.
    checks: ["pkce", "state"],
    userinfo: {
      url,
      // The default request also asks for email addresses, which the App may not read.
      async request({ tokens }: { tokens: { access_token?: string } }) {
        const headers = { authorization: `Bearer ${tokens.access_token}`, "user-agent": "lazy" };
        return (await send(url, { headers })).json();
      },
    },
  });
}

/**
 * Passwords need next-auth's "jwt" strategy, so `encode` and `decode` swap its JWT for a database session's
 * token.
 */
async function authConfig(engine: Engine, request: Request, signOn: SignOnStep): Promise<NextAuthConfig> {
  // Signing in with a password must not depend on the App's secret.
  const github = await githubSignIn(engine).catch(() => null);
  let enteredAs: string | null = null;
  const name = sessionCookieName(engine.env);
  const secure = engine.env.publicUrl.startsWith("https:");
  const options = { httpOnly: true, sameSite: "lax", path: "/", secure } as const;
  return {
    secret: engine.secrets.derive("next-auth"),
    trustHost: true,
    pages: { signIn: "/sign-in", error: "/sign-in" },
    session: { strategy: "jwt", maxAge: SESSION_DAYS * 24 * 60 * 60 },
    // Cookies ignore ports, so every name is specific to this install.
    // None may begin with the session cookie's name, or next-auth would read it as a chunk of that cookie.
    cookies: {
      sessionToken: { name, options },
      csrfToken: { name: `csrf.${name}`, options },
      callbackUrl: { name: `callback.${name}`, options },
      state: { name: `state.${name}`, options },
      nonce: { name: `nonce.${name}`, options },
      pkceCodeVerifier: { name: `pkce.${name}`, options },
    },
    providers: [
      Credentials({
        credentials: { email: {}, password: {} },
        async authorize({ email, password }) {
          if (typeof email !== "string" || typeof password !== "string") return null;
          const from = addressOf(request);
          const user = await checkPassword(engine, { email, password, from }).catch((error: unknown) => {
            throw isLazyError(error, "rate_limited") ? new TooManyTries() : error;
          });
          // The same for the operator's wrong password, so that it does not tell whose address that is.
          if (!user && !engine.env.passwords) throw new PasswordsOff();
          return user;
        },
      }),
      ...(github ? [githubProvider(engine, github)] : []),
      ...(engine.env.signOn ? [signOn.provider] : []),
    ],
    callbacks: {
      async signIn({ account, profile }) {
        if (!account || account.provider === "credentials") return true;
        const caller = await resolveCaller(engine, sessionOf(engine, request));
        const signedInAs = caller?.kind === "person" ? caller.userId : null;
        if (account.provider === "oidc") {
          enteredAs = await signOn.enter(account, profile, signedInAs);
          return enteredAs ? true : "/account";
        }
        const login = { id: account.providerAccountId, login: String(profile?.login) };
        const entered = await enterWithGithub(engine, signedInAs, login);
        if ("refusal" in entered) return `${signedInAs ? "/account" : "/sign-in"}?error=${entered.refusal}`;
        enteredAs = entered.userId;
        return signedInAs ? "/account" : true;
      },
      jwt: ({ token }) => (enteredAs ? { sub: enteredAs } : token),
    },
    jwt: {
      async encode(wanted) {
        const { token, salt } = wanted;
        // The OAuth cookies of a sign-in elsewhere pass through here too.
        if (salt !== name) return encode(wanted);
        if (typeof token?.session === "string") return token.session;
        if (!token?.sub) throw new Error("A session needs a user.");
        await resumeWithoutGroups(engine, token.sub);
        return openSession(engine, token.sub, request.headers.get("user-agent") ?? "");
      },
      async decode(given) {
        const { token, salt } = given;
        if (salt !== name) return decode(given);
        const session = token ? await readSession(engine, token) : null;
        return session && { sub: session.userId, session: token };
      },
    },
    events: {
      async signOut(message) {
        const session = "token" in message && message.token?.session;
        if (typeof session === "string") await closeSession(engine, session);
      },
    },
    logger: {
      error(error) {
        if (signOn.isUnderWay) signOn.fail(error);
        else if (!(error instanceof CredentialsSignin))
          engine.log.error({ err: error }, "signing in or out failed");
      },
    },
  };
}

export async function handleAuth(engine: Engine, given: NextRequest): Promise<Response> {
  // A provider redirects only to the address that it was told of.
  const { pathname, search } = given.nextUrl;
  const request = new NextRequest(engine.env.publicUrl + pathname + search, given);
  const signOn = await signOnStep(engine, request, `callback.${sessionCookieName(engine.env)}`);
  const { GET, POST } = NextAuth(await authConfig(engine, request, signOn)).handlers;
  return signOn.answer(() => (request.method === "GET" ? GET : POST)(request));
}
