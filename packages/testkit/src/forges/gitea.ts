import { randomUUID } from "node:crypto";
import { startGitea } from "../gitea";
import type { Files } from "../repositories";
import { startFront } from "./gitea-front";
import { type CallAs, driveRepository } from "./gitea-repository";
import type { Delivery } from "./test-forge";

const PASSWORD = "dummy-password";
const ACCESS = { ana: "write", ben: "write", lazy: "write", eve: "read" };

/** What the manual tells people to grant. */
const SCOPES = ["write:repository", "write:issue", "read:user", "read:organization"];

/** A real Gitea as a `TestForge`. Its repositories are those of the organisation `acme`. */
export async function startTestGitea(scratch: string) {
  const front = await startFront(() => ({ ...self, backend: gitea.url }));
  const gitea = await startGitea({ publicUrl: front.url });

  async function call(authorization: string, method: string, path: string, body?: object) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${gitea.url}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea refused ${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  async function tokenFor(login: string, { readOnly = false, scopes = SCOPES } = {}): Promise<string> {
    const token = {
      name: randomUUID(),
      scopes: scopes.map((scope) => (readOnly ? scope.replace("write", "read") : scope)),
    };
    return (await call(`Basic ${btoa(`${login}:${PASSWORD}`)}`, "POST", `/users/${login}/tokens`, token))
      .sha1;
  }

  const tokens = new Map<string, string>();
  const callAs: CallAs = (login, ...rest) => call(`token ${tokens.get(login)}`, ...rest);

  async function addUser(username: string): Promise<void> {
    const account = {
      username,
      email: `${username}@example.test`,
      password: PASSWORD,
      must_change_password: false,
    };
    await gitea.api("POST", "/admin/users", account);
    tokens.set(username, await tokenFor(username, { scopes: ["all"] }));
  }

  for (const login of Object.keys(ACCESS)) await addUser(login);
  await gitea.api("POST", "/orgs", { username: "acme" });
  let count = 0;

  const self = {
    kind: "gitea",
    url: front.url,
    hasLogs: false,
    faults: [],
    interfere: null,
    post: ({ url, headers, body }: Delivery) =>
      void fetch(url, { method: "POST", headers, body }).then(
        (response) => response.text(),
        () => {},
      ),
    idle: gitea.flushQueues,
    tokenFor,
    ...{ gitea, callAs, addUser },

    async addRepository(files: Files) {
      const own = `shop-${++count}`;
      await gitea.api("POST", "/orgs/acme/repos", { name: own, private: true, default_branch: "main" });
      for (const [login, permission] of Object.entries(ACCESS))
        await gitea.api("PUT", `/repos/acme/${own}/collaborators/${login}`, { permission });
      const place = { gitea, publicUrl: front.url, scratch, callAs, bensToken: tokens.get("ben") };
      return driveRepository(place, `acme/${own}`, files);
    },

    /** Puts someone in a new team that has the repository. Gives the team's id. */
    async addTeam(repository: string, login: string, team: object): Promise<number> {
      const { id } = await gitea.api("POST", "/orgs/acme/teams", {
        name: `team-${++count}`,
        permission: "read",
        ...team,
      });
      await gitea.api("PUT", `/teams/${id}/repos/${repository}`);
      await gitea.api("PUT", `/teams/${id}/members/${login}`);
      return id;
    },

    async close() {
      front.close();
      await gitea.close();
    },
  };
  return self;
}
