import { createHash, createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { parseGitRoute, serveRepository } from "@lazy/git/http-backend";
import type { Files } from "../repositories";
import { type Grant, hostApp } from "./app";
import { operationOf } from "./description";
import { answerGraphql } from "./graphql";
import { mayCall, workflowRefusal } from "./permissions";
import { type Host, type HostedRepository, hostRepository, type User } from "./repository";
import { REPOSITORY_ROUTES } from "./routes";
import { isProtected } from "./rules";

export type Delivery = { id: string; event: string; body: string; url: string; secret: string };

export type Github = Awaited<ReturnType<typeof startGithub>>;

export function signed({ id, event, body, url, secret }: Delivery) {
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const headers = { "x-github-delivery": id, "x-github-event": event, "x-hub-signature-256": signature };
  return { url, headers: { ...headers, "content-type": "application/json" }, body };
}

export function deliver(delivery: Delivery): Promise<Response> {
  const { url, ...request } = signed(delivery);
  return fetch(url, { method: "POST", ...request });
}

/** A stand-in for GitHub on a loopback port, laid out as an Enterprise Server, over real git repositories. */
export async function startGithub(scratch: string) {
  const answer = (request: Request) =>
    route(request).catch((error) => {
      self.faults.push(`${request.url}: ${error.stack}`);
      return new Response(null, { status: 500 });
    });
  const http = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;

  const repositories: HostedRepository[] = [];
  const users = new Map<string, User>();
  const tokens = new Map<string, Grant>();
  const logs = new Map<string, string>();
  let lastId = 1000;
  const host: Host = {
    url,
    scratch,
    nextId: () => ++lastId,
    user(login) {
      if (!users.has(login))
        users.set(login, { id: ++lastId, login, type: login.endsWith("[bot]") ? "Bot" : "User" });
      return users.get(login);
    },
    emit({ json: repository, installation, hook }, event, payload) {
      const to = hook ?? { url: app.manifest?.hook_attributes?.url, secret: app.json.webhook_secret };
      if (!to.url || !(hook || installation)) return;
      const body = JSON.stringify({
        ...payload,
        repository,
        ...(!hook && { installation: { id: installation } }),
      });
      self.post({ id: randomUUID(), event, body, ...to });
    },
  };
  const app = hostApp(host, repositories, tokens);

  const inRepository = Object.entries(REPOSITORY_ROUTES).map(([name, handle]) => [
    name.replace(" ", " /repos/{owner}/{repo}"),
    handle,
  ]);
  const routes = [...Object.entries({ ...app.openRoutes, ...app.routes }), ...inRepository].map(
    ([name, handle]) => ({
      name,
      handle,
      operation: operationOf(name),
      pattern: new RegExp(`^${name.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
    }),
  );

  const find = (name: string) => repositories.find(({ json }) => json.full_name === name);
  const mayUse = (grant: Grant | undefined, repo: HostedRepository | undefined) =>
    repo &&
    grant &&
    (grant.repositories?.includes(repo.json.id) ??
      (repo.writers.has(grant.login) || repo.readers.has(grant.login)));

  async function route(request: Request): Promise<Response> {
    const address = new URL(request.url);
    const { pathname } = address;
    const [scheme = "", credential = ""] = (request.headers.get("authorization") ?? "").split(" ");
    const fault = self.interfere?.(request.method, pathname);
    if (fault) return fault;
    if (pathname.startsWith("/api/v3/")) return api(request, address, credential);
    if (pathname === "/api/graphql") return graphql(request, tokens.get(credential));
    if (logs.has(pathname)) return new Response(logs.get(pathname));
    const [, name, path] = /^\/(.+)\.git\/(.+)$/.exec(pathname) ?? [];
    if (!name) return (await app.page(request, address)) ?? new Response("Not found", { status: 404 });
    const repo = find(name);
    const grant = scheme === "Basic" ? tokens.get(atob(credential).split(":")[1]) : undefined;
    if (!mayUse(grant, repo)) return new Response(null, { status: 401 });
    if (request.url.endsWith("git-receive-pack") && !mayCall(grant, repo, "POST /git/refs"))
      return new Response("Write access to repository not granted.", { status: 403 });
    return serveRepository(repo.bare, request, parseGitRoute(request, path), {
      alsoVisible: [],
      checkObjects: false,
      refusePush: (ref) => refusalOfPush(repo, grant, ref.slice("refs/heads/".length)),
      afterPush: repo.notePush,
    });
  }

  async function graphql(request: Request, grant: Grant | undefined): Promise<Response> {
    if (!grant) return Response.json({ message: "Bad credentials" }, { status: 401 });
    const asked = await request.json();
    const { body, faults } = await answerGraphql(
      repositories.filter((repo) => mayUse(grant, repo)),
      asked,
    );
    self.faults.push(...faults.map((fault) => `GraphQL: ${fault}`));
    self.requests.push({ route: `GraphQL ${/\w+ (\w+)/.exec(asked.query)[1]}`, status: 200 });
    return Response.json(body);
  }

  async function api(request: Request, address: URL, token: string): Promise<Response> {
    const line = `${request.method} ${address.pathname.slice("/api/v3".length)}`;
    const found = routes.find(({ pattern }) => pattern.test(line));
    if (!found) throw new Error("The stand-in has no such route.");
    const inPath = Object.entries<string>(found.pattern.exec(line).groups ?? {}).map(([key, value]) => [
      key,
      decodeURIComponent(value),
    ]);
    const at = Object.fromEntries([...inPath, ...address.searchParams]);
    const text = await request.text();
    const body = text ? JSON.parse(text) : undefined;
    const note = (faults: string[], of: string) =>
      self.faults.push(...faults.map((fault) => `${of} ${found.name}: ${fault}`));
    note(found.operation.requestFaults(at, body), "A request to");

    const grant = tokens.get(token);
    const repo = find(`${at.owner}/${at.repo}`);
    if (!grant && !(found.name in app.openRoutes))
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    if (at.owner && !mayUse(grant, repo)) return Response.json({ message: "Not Found" }, { status: 404 });
    if (at.owner && !mayCall(grant, repo, found.name)) {
      self.requests.push({ route: found.name, repository: repo.json.full_name, status: 403 });
      const who = grant.repositories ? "integration" : "personal access token";
      return Response.json({ message: `Resource not accessible by ${who}` }, { status: 403 });
    }
    const result = await found.handle({ repo, login: grant?.login, token, at, body });
    const { status, body: given } =
      typeof result.status === "number" ? result : { status: 200, body: result };
    const headers = new Headers(grant?.scopes && { "x-oauth-scopes": grant.scopes.join(", ") });
    const { body: sent, faults } = found.operation.reply(
      status,
      Array.isArray(given) ? pageOf(given, address, headers) : given,
    );
    note(faults, "A reply of");
    if (request.method === "GET")
      headers.set(
        "etag",
        `"${createHash("md5")
          .update(token + JSON.stringify(sent))
          .digest("hex")}"`,
      );
    const isKnown = headers.has("etag") && request.headers.get("if-none-match") === headers.get("etag");
    self.requests.push({
      route: found.name,
      repository: repo?.json.full_name,
      status: isKnown ? 304 : status,
    });
    if (isKnown) return new Response(null, { status: 304, headers });
    if (status !== 302) return Response.json(sent, { status, headers });
    const link = `/logs/${randomUUID()}`;
    logs.set(link, sent as string);
    return Response.redirect(url + link, 302);
  }

  const self = {
    url,
    app,
    user: host.user,
    /** Each request or reply that GitHub's description does not allow. */
    faults: [] as string[],
    requests: [] as { route: string; repository?: string; status: number }[],
    /** Answers in GitHub's place, as in an outage. */
    interfere: null as ((method: string, path: string) => Response | null | false) | null,
    /** Called with each webhook that the stand-in sends. */
    post: (delivery: Delivery): void =>
      void deliver(delivery).then(
        (response) => response.text(),
        () => {},
      ),

    async addRepository(name: string, files: Files, writers: string[]): Promise<HostedRepository> {
      const repository = await hostRepository(host, name, files);
      for (const login of writers) repository.writers.add(login);
      repositories.push(repository);
      return repository;
    },

    /** With `permissions` it is a fine-grained token, and else a classic one. */
    tokenFor(login: string, access: Omit<Grant, "login"> = { scopes: ["repo", "workflow"] }): string {
      const token = `${access.permissions ? "github_pat" : "ghp"}_${randomUUID()}`;
      tokens.set(token, { login, ...access });
      return token;
    },

    expireInstallationTokens() {
      for (const [token, grant] of tokens) if (grant.repositories) tokens.delete(token);
    },

    async close() {
      http.close().closeAllConnections();
      await once(http, "close");
    },
  };
  return self;
}

function refusalOfPush(repo: HostedRepository, grant: Grant, branch: string): string | null {
  if (isProtected(repo, branch)) return "protected branch";
  if (repo.queue.entries.some(({ pull }) => pull.head.ref === branch))
    return "Branches that are queued for merging cannot be updated.";
  return repo.nextPushChanges && workflowRefusal(grant, repo.nextPushChanges);
}

function pageOf(rows: unknown[], address: URL, headers: Headers): unknown[] {
  const size = Math.min(Number(address.searchParams.get("per_page") ?? 30), 100);
  const page = Number(address.searchParams.get("page") ?? 1);
  const next = new URL(address);
  next.searchParams.set("page", String(page + 1));
  if (rows.length > page * size) headers.set("link", `<${next}>; rel="next"`);
  return rows.slice((page - 1) * size, page * size);
}
