import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { LRUCache } from "lru-cache";
import { statusOf } from "./failures";
import type { Site } from "./site";

const Paging = Octokit.plugin(paginateRest);

export type Client = InstanceType<typeof Paging>;

export type Installed = { appId: string; privateKey: string; installationId: string; repositoryId: string };

/** `renew` drops the token that was kept. `fresh` gives one that is not kept. */
export type TokenSource = (want: "kept" | "renew" | "fresh") => Promise<string>;

const quiet = (): void => {};

function plainClient({ apiUrl, fetch }: Site): Client {
  const log = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  return new Paging({ baseUrl: apiUrl, userAgent: "lazy", request: { fetch }, log });
}

const installationTokens = new LRUCache<string, string>({ max: 1000, ttl: 50 * 60_000 });

/** Tokens for one repository. One is kept for its hour, because an ETag holds only for the token that got it. */
export function installationTokenSource(site: Site, installed: Installed): TokenSource {
  const { appId, privateKey, installationId, repositoryId } = installed;
  const key = [site.apiUrl, appId, installationId, repositoryId].join(" ");
  return async (want) => {
    const kept = want === "kept" && installationTokens.get(key);
    if (kept) return kept;
    const auth = createAppAuth({ appId, privateKey, request: plainClient(site).request });
    const { token } = await auth({
      type: "installation",
      installationId,
      repositoryIds: [Number(repositoryId)],
    });
    if (want !== "fresh") installationTokens.set(key, token);
    return token;
  };
}

type Answer = Awaited<ReturnType<Client["request"]>>;

/** A 304 costs nothing of the rate limit, which is what makes polling cheap. */
const answers = new LRUCache<string, Answer>({
  maxSize: 64 * 1024 ** 2,
  sizeCalculation: (answer) => JSON.stringify(answer).length,
});

export function createClient(site: Site, tokenSource?: TokenSource): Client {
  const client = plainClient(site);
  if (!tokenSource) return client;
  client.hook.wrap("request", async (request, options) => {
    const send = async (token: string): Promise<Answer> => {
      const key = `${token} ${client.request.endpoint.parse(options).url}`;
      const isKept = options.method === "GET" && options.request?.parseSuccessResponseBody !== false;
      const known = isKept ? answers.get(key) : undefined;
      // Octokit sends this very object, whatever is passed on.
      Object.assign(options.headers, {
        authorization: `token ${token}`,
        "if-none-match": known?.headers.etag,
      });
      if (!known) delete options.headers["if-none-match"];
      try {
        const answer = await request(options);
        if (isKept && answer.headers.etag) answers.set(key, structuredClone(answer));
        return answer;
      } catch (error) {
        if (known && statusOf(error) === 304) return structuredClone(known);
        throw error;
      }
    };
    const token = await tokenSource("kept");
    return send(token).catch(async (error: unknown) => {
      const next = statusOf(error) === 401 ? await tokenSource("renew") : token;
      if (next === token) throw error;
      return send(next);
    });
  });
  return client;
}
