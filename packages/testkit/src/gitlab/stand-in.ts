import { randomUUID } from "node:crypto";
import { parseGitRoute, serveRepository } from "@lazy/git/http-backend";
import { serveOnLoopback } from "../forges/loopback";
import type { Delivery } from "../forges/test-forge";
import type { Files } from "../repositories";
import { faultsOf, OPERATIONS, shown, typed } from "./description";
import { type Host, Refusal, ROLES, type User } from "./host";
import { hostProject, type Project } from "./project";
import { ROUTES } from "./routes";

export type Gitlab = Awaited<ReturnType<typeof startGitlab>>;

const PATTERNS = Object.keys(OPERATIONS).map((name) => ({
  name,
  pattern: new RegExp(`^${name.replace("~", "/projects/{id}").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
}));

const refuse = (status: number, message: string) => Response.json({ message }, { status });

/** A stand-in for GitLab on a loopback port, over real git repositories. `root` is a relative URL root. */
export async function startGitlab(scratch: string, root = "") {
  const faults: string[] = [];
  const server = await serveOnLoopback(route, faults);
  const projects: Project[] = [];
  const users: User[] = [];
  const tokens = new Map<string, { username: string; scopes: string[] }>();
  let lastId = 1000;
  const host: Host = {
    url: server.url + root,
    scratch,
    nextId: () => ++lastId,
    user(username) {
      const bot = /^(project|group)_\d+_bot/.test(username);
      if (!users.some((user) => user.username === username)) users.push({ id: ++lastId, username, bot });
      return users.find((user) => user.username === username);
    },
    send({ url, secret }, event, payload) {
      const ids = { "idempotency-key": randomUUID(), "x-gitlab-event-uuid": randomUUID() };
      const headers = {
        "content-type": "application/json",
        "x-gitlab-event": event,
        "x-gitlab-token": secret,
        ...ids,
      };
      self.post({ url, headers, body: JSON.stringify(payload) });
    },
  };
  const find = (path: string) => projects.find(({ json }) => json.path_with_namespace === path);

  async function route(request: Request): Promise<Response> {
    const address = new URL(request.url);
    const fault = self.interfere?.(request.method, address.pathname);
    if (fault) return fault;
    if (!address.pathname.startsWith(`${root}/`)) return new Response("Not found", { status: 404 });
    const path = address.pathname.slice(root.length);
    const [scheme, credential = ""] = (request.headers.get("authorization") ?? "").split(" ");
    if (path.startsWith("/api/v4/"))
      return api(
        request,
        `${request.method} ${path.slice("/api/v4".length)}`,
        scheme === "Bearer" && tokens.get(credential),
      );
    const [, name, rest] = /^\/(.+)\.git\/(.+)$/.exec(path) ?? [];
    if (!name) return new Response("Not found", { status: 404 });
    const grant = scheme === "Basic" && tokens.get(atob(credential).split(":")[1]);
    const project = find(name);
    const level = (grant && project?.levelOf(grant.username)) || 0;
    if (level < ROLES.reporter) return new Response(null, { status: 401 });
    const gitRoute = parseGitRoute(request, rest);
    if (gitRoute.service === "git-receive-pack" && (level < ROLES.developer || !grant.scopes.includes("api")))
      return new Response("You are not allowed to upload code.", { status: 403 });
    return serveRepository(project.bare, request, gitRoute, {
      alsoVisible: [],
      checkObjects: false,
      refusePush: (ref) =>
        project.isProtected(ref.slice("refs/heads/".length)) ? "pre-receive hook declined" : null,
      afterPush: project.notePush,
    });
  }

  async function api(request: Request, line: string, grant): Promise<Response> {
    const { name, pattern } = PATTERNS.find((one) => one.pattern.test(line)) ?? {};
    if (!name) throw new Error("GitLab's description has no such operation.");
    const { statuses, takes, gives } = OPERATIONS[name];
    const inPath = Object.entries(pattern.exec(line).groups ?? {});
    const at = Object.fromEntries(inPath.map(([key, value]) => [key, decodeURIComponent(value)]));
    const given = {
      ...typed(takes, new URL(request.url).searchParams),
      ...JSON.parse((await request.text()) || "{}"),
    };
    const note = (of: string, found: string[]) =>
      faults.push(...found.map((fault) => `${of} ${name}: ${fault}`));
    note("A request to", faultsOf(takes, given));
    self.requests.push(name);

    if (!grant) return refuse(401, "401 Unauthorized");
    const project = find(at.id);
    if (at.id && !project?.levelOf(grant.username)) return refuse(404, "404 Project Not Found");
    if (request.method !== "GET" && !grant.scopes.includes("api"))
      return Response.json(
        { error: "insufficient_scope", error_description: "The token lacks a scope." },
        { status: 403 },
      );
    if (
      request.method !== "GET" &&
      !name.includes("/notes") &&
      project.levelOf(grant.username) < ROLES.developer
    )
      return refuse(403, "403 Forbidden");
    try {
      const body = shown(gives, await ROUTES[name]({ ...grant, host, users, project, at, given }));
      note("A reply of", faultsOf(gives, body));
      if (typeof body === "string") return new Response(body);
      return Array.isArray(body)
        ? pageOf(body, given, statuses[0])
        : Response.json(body, { status: statuses[0] });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!statuses.includes(error.status)) note("A reply of", [`it never answers ${error.status}`]);
      return refuse(error.status, error.message);
    }
  }

  const self = {
    url: host.url,
    user: host.user,
    projects,
    /** Each request or reply that GitLab's description does not allow. */
    faults,
    /** The name of each operation that was asked for. */
    requests: [] as string[],
    /** Answers in GitLab's place, as in an outage. */
    interfere: null as ((method: string, path: string) => Response | null | false) | null,
    /** Called with each webhook that the stand-in sends. */
    post: ({ url, ...request }: Delivery): void =>
      void fetch(url, { method: "POST", ...request })
        .then((response) => response.text())
        .catch(() => {}),

    async addProject(
      path: string,
      files: Files,
      members: Record<string, keyof typeof ROLES>,
    ): Promise<Project> {
      const project = await hostProject(host, path, files);
      for (const [username, role] of Object.entries(members)) project.members.set(username, ROLES[role]);
      projects.push(project);
      return project;
    },

    addToken(username: string, scopes = ["api"]): string {
      const token = `glpat-${randomUUID()}`;
      tokens.set(token, { username, scopes });
      return token;
    },

    close: server.close,
  };
  return self;
}

function pageOf(rows: unknown[], { page = 1, per_page = 20 }, status: number): Response {
  const size = Math.min(per_page, 100);
  const headers = {
    "x-page": String(page),
    "x-next-page": rows.length > page * size ? String(page + 1) : "",
  };
  return Response.json(rows.slice((page - 1) * size, page * size), { status, headers });
}
