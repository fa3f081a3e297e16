import { join } from "node:path";
import { authorityOf, proxyFor, targetOf } from "@lazy/network/proxies";
import { ENGINE_VARIABLES } from "@lazy/sandbox/choose-driver";
import { packageProgram, ROOT } from "../paths";
import type { ChildSpec } from "../processes/child";
import { NO_TELEMETRY } from "../processes/run-visibly";
import type { Config } from "./config";
import type { Secrets } from "./secrets";

export type Mode = "production" | "development";

/** No other variable is passed on, so that an API key in the person's shell does not reach the children. */
const INHERITED =
  /^(LAZY_\w+|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_RUNTIME_DIR|NODE_(OPTIONS|EXTRA_CA_CERTS|USE_ENV_PROXY)|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH)|PG[A-Z]+|(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy)$/;

/** The worker reaches the web server directly, whatever name or public address LAZY_HOST gives it. */
function withoutProxyForOwnServer({ localUrl, env }: Config): Record<string, string> {
  const own = targetOf(new URL(localUrl));
  if (!proxyFor(own, env)) return {};
  const list = [env.no_proxy ?? env.NO_PROXY ?? [], authorityOf(own)].flat().join();
  return { no_proxy: list, NO_PROXY: list };
}

export function describeChildren(
  mode: Mode,
  config: Config,
  secrets: Secrets,
  databaseUrl: string,
): Record<"web" | "worker", ChildSpec> {
  const env = {
    LAZY_SECRET_KEY: secrets.secretKey,
    LAZY_RUNNER_TOKEN: secrets.runnerToken,
    // Any free port, so that several installs can run side by side.
    LAZY_PREVIEW_PORT: "0",
    ...Object.fromEntries(Object.entries(config.env).filter(([name]) => INHERITED.test(name))),
    ...withoutProxyForOwnServer(config),
    ...NO_TELEMETRY,
    PATH: process.env.PATH,
    NODE_ENV: mode,
    PORT: String(config.port),
    DATABASE_URL: databaseUrl,
    REDIS_URL: config.redisUrl,
    LAZY_DATA_DIR: config.dataDir,
    LAZY_URL: config.localUrl,
    LAZY_PUBLIC_URL: config.publicUrl,
  };
  const forEngines = Object.entries(config.env).filter(([name]) => ENGINE_VARIABLES.test(name));
  const built = mode === "production";
  const listen = ["--hostname", config.host, "--port", String(config.port)];
  const watch = [packageProgram("tsx"), "watch", "--clear-screen=false", "apps/worker/src/main.ts"];
  return {
    web: {
      command: [process.execPath, packageProgram("next"), built ? "start" : "dev", ...listen],
      cwd: join(ROOT, "apps/web"),
      env,
    },
    worker: {
      command: [process.execPath, ...(built ? ["apps/worker/dist/main.js"] : watch)],
      cwd: ROOT,
      env: { ...Object.fromEntries(forEngines), ...env },
    },
  };
}
