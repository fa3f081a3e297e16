import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import type { Role } from "@lazy/core/access/roles";
import { createEngine } from "@lazy/engine/create-engine";
import { createToken } from "@lazy/engine/features/accounts/api-tokens";
import { checkPassword, openSession } from "@lazy/engine/features/accounts/sessions";
import { startServing } from "@lazy/engine/features/install/start-serving";
import { startControl } from "@lazy/engine/jobs/start-control";
import { resolveCaller } from "@lazy/engine/kernel/access/resolve-caller";
import type { Engine } from "@lazy/engine/kernel/engine";
import { type Api, apiClient } from "./api-client";
import { route } from "./route";
import { createTestDatabase } from "./test-database";

export type Account = { email: string; password: string; token: string; api: Api };

/** Its own `email`, `token` and `api` are the operator's, who owns the team `default`. */
export type TestServer = Account & {
  url: string;
  engine: Engine;
  runnerToken: string;
  /** What a worker process needs to join this server. */
  env: Record<string, string>;
  /** A folder for the test's own files, removed at the end. */
  scratch: string;
  /** A new account with this role in one of the operator's teams. */
  addMember(team: string, role: Role): Promise<Account>;
  /** Drops every connection and refuses new ones, until the returned function is called. */
  goDown(): Promise<() => Promise<void>>;
  /** The test then beats the pulse itself: the server's own could land late, and set the time back. */
  setClock(now: () => Date): void;
  close(): Promise<void>;
};

/** The real engine, API and git routes on a loopback port, over a database of their own. No runner. */
export async function startTestServer(
  options: { env?: Record<string, string>; control?: boolean } = {},
): Promise<TestServer> {
  const database = await createTestDatabase();
  const scratch = await mkdtemp(join(tmpdir(), "lazy-test-"));
  const http = createServer(
    getRequestListener((request) => route(engine, request), { overrideGlobalObjects: false }),
  );
  // The server shares the test's thread.
  // After a long stall, it would close an idle connection just as a call reuses it.
  http.keepAliveTimeout = 0;
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;

  const secret = () => randomBytes(24).toString("hex");
  const operator = { email: "operator@example.test", password: secret(), token: secret() };
  const env = {
    DATABASE_URL: database.url,
    LAZY_URL: url,
    LAZY_PUBLIC_URL: url,
    LAZY_DATA_DIR: join(scratch, "data"),
    LAZY_SECRET_KEY: secret(),
    LAZY_RUNNER_TOKEN: secret(),
    LAZY_ADMIN_EMAIL: operator.email,
    LAZY_ADMIN_PASSWORD: operator.password,
    LAZY_ADMIN_TOKEN: operator.token,
    LAZY_LOG_LEVEL: "error",
    ...options.env,
  };
  const engine = createEngine(env);
  let serving = await startServing(engine);
  const control = options.control === false ? null : startControl(engine);
  const api = apiClient(url, operator.token);
  const stopListening = async () => {
    serving.stop();
    if (!http.listening) return;
    http.close().closeAllConnections();
    await once(http, "close");
  };
  let members = 0;
  let hasOwnPulse = true;

  return {
    ...operator,
    api,
    url,
    engine,
    runnerToken: env.LAZY_RUNNER_TOKEN,
    env,
    scratch,

    async addMember(team, role) {
      const invitation = new URL((await api.teams.invite.mutate({ team, role })).url).searchParams.get(
        "token",
      );
      const account = {
        email: `${role}-${++members}@example.test`,
        name: `${role} ${members}`,
        password: secret(),
      };
      await apiClient(url, null).account.register.mutate({ ...account, token: invitation });
      const session = await openSession(engine, (await checkPassword(engine, account)).id);
      const caller = await resolveCaller(engine, { kind: "session", secret: session });
      const { token } = await createToken(engine, caller, { name: "test" });
      return { ...account, token, api: apiClient(url, token) };
    },

    async goDown() {
      await stopListening();
      return async () => {
        serving = await startServing(engine);
        if (!hasOwnPulse) serving.stop();
        await once(http.listen(port, "127.0.0.1"), "listening");
      };
    },

    setClock(now) {
      hasOwnPulse = false;
      serving.stop();
      engine.now = now;
    },

    async close() {
      engine.log.level = "silent";
      await stopListening();
      await control?.stop();
      await engine.close();
      await database.drop();
      await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
