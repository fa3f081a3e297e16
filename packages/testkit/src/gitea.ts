import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { startChild } from "@lazy/infra/processes/child";
import { freePort } from "@lazy/infra/processes/ports";
import { GITEA } from "@lazy/infra/programs/catalogue";
import { ensurePrograms } from "@lazy/infra/programs/ensure-programs";
import { IS_ROOT } from "@lazy/infra/programs/find";

const OWNER = "maintainer";
const NOBODY = { uid: 65534, gid: 65534 };

export type GiteaRepository = {
  /** As `owner/name`. */
  name: string;
  url: string;
  /** The same with the owner's token in it, for a test's own git. */
  signedUrl: string;
  sshUrl: string;
};

export type Gitea = {
  url: string;
  /** Where it keeps its repositories, each as `owner/name.git`. */
  repositoriesDir: string;
  /**
   * The token of the account that owns every repository, as `user:token`, which Lazy accepts as an origin's
   * token.
   */
  token: string;
  /** Calls its API as that account, which is its administrator. `path` follows `/api/v1`. */
  api(method: string, path: string, body?: object): Promise<unknown>;
  /** An empty one, whose default branch is `main`. It is private unless said otherwise. */
  createRepository(options?: { isPublic?: boolean }): Promise<GiteaRepository>;
  /** Waits until it has worked off its queues, such as that of its webhooks. */
  flushQueues(): Promise<void>;
  close(): Promise<void>;
};

const settings = ({ home, port, sshPort, rootUrl, internalToken }) => `
RUN_USER = ${IS_ROOT ? "nobody" : userInfo().username}
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${rootUrl}/
OFFLINE_MODE = true
LFS_START_SERVER = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
INTERNAL_TOKEN = ${internalToken}
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

/**
 * A real Gitea on loopback, with Git LFS and SSH. It is installed if it is missing, and never runs as root.
 * `publicUrl` is the address of a proxy in front of it.
 */
export async function startGitea({ publicUrl = "" } = {}): Promise<Gitea> {
  await ensurePrograms([GITEA]);
  const home = mkdtempSync(join(tmpdir(), "lazy-gitea-"));
  const [port, sshPort] = await Promise.all([freePort(), freePort()]);
  const config = join(home, "app.ini");
  const url = `http://127.0.0.1:${port}`;
  const internalToken = randomBytes(32).toString("hex");
  writeFileSync(config, settings({ home, port, sshPort, rootUrl: publicUrl || url, internalToken }));
  const user = IS_ROOT ? NOBODY : undefined;
  if (user) for (const path of [home, config]) chownSync(path, user.uid, user.gid);
  const env = { PATH: process.env.PATH, HOME: home, GITEA_WORK_DIR: home };

  const child = startChild({ command: ["gitea", "web", "--config", config], cwd: home, env, user });
  while (!(await fetch(`${url}/api/healthz`).catch(() => null))?.ok) {
    if (child.hasEnded()) throw new Error(`Gitea ended:\n${child.tail()}`);
    await sleep(100);
  }
  const account = ["--username", OWNER, "--email", `${OWNER}@example.test`, "--random-password"];
  const { stdout } = await promisify(execFile)(
    "gitea",
    [
      "admin",
      "user",
      "create",
      "--config",
      config,
      ...account,
      "--must-change-password=false",
      "--admin",
      "--access-token",
    ],
    { cwd: home, env, ...user },
  );
  const secret = /\b[0-9a-f]{40}\b/.exec(stdout)?.[0];
  if (!secret) throw new Error(`Gitea made no token:\n${stdout}`);

  const api: Gitea["api"] = async (method, path, body) => {
    const headers = { authorization: `token ${secret}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea refused ${method} ${path}: ${await response.text()}`);
    return JSON.parse((await response.text()) || "null");
  };
  const token = `${OWNER}:${secret}`;
  return {
    url,
    repositoriesDir: join(home, "data/gitea-repositories"),
    token,
    api,
    async createRepository({ isPublic = false } = {}) {
      const own = `r-${randomBytes(4).toString("hex")}`;
      await api("POST", "/user/repos", { name: own, private: !isPublic, default_branch: "main" });
      const name = `${OWNER}/${own}`;
      return {
        name,
        url: `${url}/${name}.git`,
        signedUrl: `${url.replace("://", `://${token}@`)}/${name}.git`,
        sshUrl: `ssh://git@127.0.0.1:${sshPort}/${name}.git`,
      };
    },
    async flushQueues() {
      // This is what `gitea manager flush-queues` sends, without the time that a process takes to start.
      const response = await fetch(`${url}/api/internal/manager/flush-queues`, {
        method: "POST",
        headers: { "x-gitea-internal-auth": `Bearer ${internalToken}`, "content-type": "application/json" },
        body: JSON.stringify({ Timeout: 30e9 }),
      });
      if (!response.ok) throw new Error(`Gitea did not flush its queues: ${await response.text()}`);
    },
    async close() {
      await child.stop(2000);
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
