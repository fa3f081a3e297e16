import {
  checkPassword,
  closeSession,
  openSession,
  readSession,
  SESSION_DAYS,
  sessionCookieName,
} from "@lazy/engine/accounts/sessions";
import type { Engine } from "@lazy/engine/engine";
import { CredentialsSignin, type NextAuthConfig } from "next-auth";
import Credentials from "next-auth/providers/credentials";

/** Passwords need next-auth's "jwt" strategy, so encode and decode trade its token for a database session's. */
export function authConfig(engine: Engine): NextAuthConfig {
  const name = sessionCookieName(engine.env);
  const secure = engine.env.publicUrl.startsWith("https:");
  const options = { httpOnly: true, sameSite: "lax", path: "/", secure } as const;
  return {
    secret: engine.secrets.derive("next-auth"),
    trustHost: true,
    pages: { signIn: "/sign-in", error: "/sign-in" },
    session: { strategy: "jwt", maxAge: SESSION_DAYS * 24 * 60 * 60 },
    // Cookies ignore ports, so every name is the install's own. None may begin with the session's name:
    // next-auth would read it as a further piece of that cookie.
    cookies: {
      sessionToken: { name, options },
      csrfToken: { name: `csrf.${name}`, options },
      callbackUrl: { name: `callback.${name}`, options },
    },
    providers: [
      Credentials({
        credentials: { email: {}, password: {} },
        authorize: async ({ email, password }) =>
          typeof email === "string" && typeof password === "string"
            ? checkPassword(engine, { email, password })
            : null,
      }),
    ],
    jwt: {
      async encode({ token }) {
        if (typeof token?.session === "string") return token.session;
        if (!token?.sub) throw new Error("A session needs a user.");
        return openSession(engine, token.sub);
      },
      async decode({ token }) {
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
        if (!(error instanceof CredentialsSignin))
          engine.log.error({ err: error }, "signing in or out failed");
      },
    },
  };
}
