import { LIMITS } from "@lazy/core/limits";
import { request } from "@octokit/request";
import { z } from "zod";
import type { Site } from "../forge-kind";
import { tooLargeError, withBufferedResponses } from "../http/buffer-responses";

const LOG_ROUTE = /\/actions\/jobs\/\d+\/logs$/;

/** The most that Gitea gives by default. A server may be set to give fewer. */
const PAGE_ROWS = 50;

type Parameters = Record<string, unknown>;

/** A route is a method and a URL template, such as `GET /user`. Other parameters go in the query or the body. */
export type Client = {
  send(route: string, parameters?: Parameters): Promise<unknown>;
  read<T>(shape: z.ZodType<T>, route: string, parameters?: Parameters): Promise<T>;
  /** Every page of a list. */
  list<T>(shape: z.ZodType<T>, route: string, parameters?: Parameters): Promise<T[]>;
};

/** `{repo}` in a route stands for the repository's own path. */
export function createClient({ apiUrl, fetch }: Site, token: string, repository = ""): Client {
  const call = request.defaults({
    baseUrl: apiUrl,
    headers: { accept: "application/json", authorization: `token ${token}`, "user-agent": "lazy" },
    request: { fetch: withBufferedResponses(fetch, LOG_ROUTE) },
  });
  const ask = (route: string, parameters: Parameters = {}) =>
    call(route.replace("{repo}", `/repos/${repository}`), parameters);
  return {
    send: async (route, parameters) => (await ask(route, parameters)).data,
    read: async (shape, route, parameters) => shape.parse((await ask(route, parameters)).data),

    // Some lists have no Link header, and a page can be short because rows were hidden from it. So this counts.
    async list(shape, route, parameters) {
      const rows: unknown[] = [];
      let size = 0;
      for (let page = 1; page <= LIMITS.forgePages; page++) {
        const { data, headers } = await ask(route, { ...parameters, page, limit: PAGE_ROWS });
        const found = z.array(z.unknown()).nullable().parse(data) ?? [];
        size += JSON.stringify(found).length;
        if (size > LIMITS.forgeAnswerBytes) break;
        rows.push(...found);
        const total = headers["x-total-count"];
        const isLast = total === undefined ? found.length !== PAGE_ROWS : rows.length >= Number(total);
        if (isLast || !found.length) return z.array(shape).parse(rows);
      }
      throw tooLargeError();
    },
  };
}
