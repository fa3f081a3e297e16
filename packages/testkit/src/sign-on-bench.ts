import { createToken } from "@lazy/engine/features/accounts/api-tokens";
import { openSession } from "@lazy/engine/features/accounts/sessions";
import { enterWithSignOn } from "@lazy/engine/features/sign-on/enter";
import { discover, scopesOf } from "@lazy/engine/features/sign-on/provider";
import { runJob } from "@lazy/engine/jobs/run-job";
import { resolveCaller } from "@lazy/engine/kernel/access/resolve-caller";
import { readEnv } from "@lazy/engine/kernel/env";
import { apiClient } from "./api-client";
import { startOidcProvider } from "./oidc-provider";
import { startTestServer } from "./test-server";

/** A server with single sign-on and a real provider. The test is the browser, the clock and the control worker. */
export async function startSignOnBench(env: Record<string, string>) {
  const provider = await startOidcProvider();
  const server = await startTestServer({ env: { ...provider.env, ...env }, control: false });
  const { engine } = server;
  let time = Date.now();
  server.setClock(() => new Date(time));
  let people = 0;

  async function signOn(login: string, intent: object = { kind: "sign_in" }, signedInAs = null) {
    const found = await discover(engine);
    const tokens = await provider.tokensFor(login, scopesOf(found));
    const { userId } = await enterWithSignOn(engine, found, { ...tokens, intent, signedInAs });
    const session = { kind: "session", secret: await openSession(engine, userId) } as const;
    const caller = await resolveCaller(engine, session);
    const api = apiClient(server.url, (await createToken(engine, caller, { name: "test" })).token);
    // The database would stamp it with the real time.
    await engine.db.session.updateMany({ where: { userId }, data: { createdAt: engine.now() } });
    const isSignedIn = async () => (await resolveCaller(engine, session)) !== null;
    return { login, userId, email: caller.email, api, isSignedIn };
  }

  return {
    server,
    provider,
    signOn,

    /** A new login at the provider. */
    addLogin(claims: object): string {
      const login = `person-${++people}`;
      provider.people.set(login, {
        name: login,
        email: `${login}@example.test`,
        email_verified: true,
        ...claims,
      });
      return login;
    },

    setClaims: (login: string, claims: object) =>
      provider.people.set(login, { ...provider.people.get(login), ...claims }),

    /** As if the operator had restarted with these variables beside the first ones. */
    configure: (changed: Record<string, string> = {}) =>
      Object.assign(engine.env, readEnv({ ...server.env, ...changed })),

    /** Lets time go by, then runs these people's checks that are due. */
    async pass(minutes: number, ...who: { userId: string }[]) {
      time += 60_000 * minutes;
      for (const { userId: subjectId } of who) {
        const where = { job: "signOn.recheck", subjectId, dueAt: { lte: engine.now() } };
        for (const { id, tries } of await engine.db.outbox.findMany({ where }))
          await runJob(engine, { name: "signOn.recheck", outboxId: id, tries });
      }
    },

    close: () => Promise.all([server.close(), provider.close()]),
  };
}

/** As `{ team: role }`. */
export async function teamsOf({ api }): Promise<Record<string, string>> {
  return Object.fromEntries((await api.account.me.query()).teams.map(({ slug, role }) => [slug, role]));
}
