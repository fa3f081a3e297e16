import { LIMITS } from "@lazy/core/limits";
import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/core";
import { type PaginatingEndpoints, paginateRest } from "@octokit/plugin-paginate-rest";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Site } from "../forge-kind";
import { tooLargeError, withBufferedResponses } from "../http/buffer-responses";
import { errorMessage, statusOf } from "../http/failures";

const PaginatingOctokit = Octokit.plugin(paginateRest);

type PlainClient = InstanceType<typeof PaginatingOctokit>;

export type Repo = { owner: string; repo: string };

export type Client = Pick<PlainClient, "request" | "graphql"> & {
  paginate<Route extends keyof PaginatingEndpoints>(
    route: Route,
    parameters: PaginatingEndpoints[Route]["parameters"],
  ): Promise<unknown[]>;
};

export type InstallationAuth = {
  appId: string;
  privateKey: string;
  installationId: string;
  repositoryId: string;
};

/** `refresh` replaces the cached token. `uncached` gives a new one, and leaves the cache alone. */
export type TokenSource = (want: "cached" | "refresh" | "uncached") => Promise<string>;

const LOG_ROUTE = /\/actions\/jobs\/\d+\/logs$/;

const noop = (): void => {};

function plainClient({ apiUrl, fetch }: Site): PlainClient {
  const log = { debug: noop, info: noop, warn: noop, error: noop };
  return new PaginatingOctokit({
    baseUrl: apiUrl,
    userAgent: "lazy",
    request: { fetch: withBufferedResponses(fetch, LOG_ROUTE) },
    log,
  });
}

type AppAuth = ReturnType<typeof createAppAuth>;

/** Octokit caches installation tokens in the App's auth object, so that must outlive a client. */
const appAuths = new Map<string, AppAuth>();

/** Tokens for one repository. One is cached for its hour, because an ETag holds only for the token that got it. */
export function installationTokenSource(site: Site, installed: InstallationAuth): TokenSource {
  const { appId, privateKey, installationId, repositoryId } = installed;
  const createAuth = () => createAppAuth({ appId, privateKey, request: plainClient(site).request });
  const key = [site.apiUrl, appId, privateKey].join(" ");
  const shared = appAuths.get(key) ?? createAuth();
  appAuths.set(key, shared);
  return async (want) => {
    const { token } = await (want === "uncached" ? createAuth() : shared)({
      type: "installation",
      installationId,
      repositoryIds: [Number(repositoryId)],
      refresh: want === "refresh",
    });
    return token;
  };
}

/** What the installation's owner has accepted, which can be less than the App asks for. */
export async function installationPermissions(
  site: Site,
  { appId, privateKey, installationId, repositoryId }: InstallationAuth,
): Promise<Record<string, string | undefined>> {
  const auth = createAppAuth({ appId, privateKey, request: plainClient(site).request });
  return (await auth({ type: "installation", installationId, repositoryIds: [Number(repositoryId)] }))
    .permissions;
}

/** A 403 for want of a permission, and not for a rate limit. */
export function isNotPermitted(error: unknown): boolean {
  return statusOf(error) === 403 && !/rate limit/i.test(errorMessage(error));
}

/** The headers of a request that must not be answered from the cache. */
export const UNCACHED = { "cache-control": "no-cache" };

type ApiResponse = Awaited<ReturnType<Client["request"]>>;

/** A 304 costs nothing of the rate limit, which is what makes polling cheap. */
const etagCache = new LRUCache<string, ApiResponse>({
  maxSize: 64 * 1024 ** 2,
  sizeCalculation: (answer) => JSON.stringify(answer).length,
});

const PAGE_ROWS = 100;
const json = z.union([z.array(z.unknown()), z.object({})]);

/** An ETag covers only the body, so a full last page would still get a 304 after a next page appears. */
function isFullLastPage({ data, headers }: ApiResponse): boolean {
  return Array.isArray(data) && data.length >= PAGE_ROWS && !headers.link?.includes('rel="next"');
}

export function createClient(site: Site, tokenSource?: TokenSource): Client {
  const client = plainClient(site);
  if (tokenSource) authorize(client, tokenSource);
  const { request, graphql } = client;
  return { request, graphql, paginate: (route, parameters) => allPages(client, route, parameters) };
}

async function allPages(client: PlainClient, route: string, parameters: object): Promise<unknown[]> {
  const pages: unknown[][] = [];
  let size = 0;
  for await (const { data } of client.paginate.iterator(route, { ...parameters })) {
    size += JSON.stringify(data).length;
    if (size > LIMITS.forgeAnswerBytes || pages.length === LIMITS.forgePages) throw tooLargeError();
    pages.push(z.array(z.unknown()).parse(data));
  }
  return pages.flat();
}

function authorize(client: PlainClient, tokenSource: TokenSource): void {
  client.hook.wrap("request", async (request, options) => {
    const send = async (token: string): Promise<ApiResponse> => {
      const key = `${token} ${client.request.endpoint.parse(options).url}`;
      const isCacheable = options.method === "GET" && options.request?.parseSuccessResponseBody !== false;
      const cached = isCacheable && !options.headers["cache-control"] ? etagCache.get(key) : undefined;
      // Octokit ignores a copy of the options, so they are changed in place.
      Object.assign(options.headers, {
        authorization: `token ${token}`,
        "if-none-match": cached?.headers.etag,
      });
      if (!cached) delete options.headers["if-none-match"];
      try {
        const answer = await request(options);
        if (!isCacheable) return answer;
        json.parse(answer.data);
        if (answer.headers.etag && !isFullLastPage(answer)) etagCache.set(key, structuredClone(answer));
        else etagCache.delete(key);
        return answer;
      } catch (error) {
        if (cached && statusOf(error) === 304) return structuredClone(cached);
        throw error;
      }
    };
    const token = await tokenSource("cached");
    return send(token).catch(async (error: unknown) => {
      const next = statusOf(error) === 401 ? await tokenSource("refresh") : token;
      if (next === token) throw error;
      return send(next);
    });
  });
}
