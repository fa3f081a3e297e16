import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { LIMITS } from "@lazy/core/limits";
import { z } from "zod";
import type { Site } from "../forge-kind";
import { tooLargeError, withBufferedResponses } from "../http/buffer-responses";

const LOG_ROUTE = /\/jobs\/\d+\/trace$/;

/** `message` is a sentence, a list of them, or a list for each field. */
const errorBody = z
  .object({ message: z.unknown(), error: z.unknown(), error_description: z.unknown() })
  .partial();

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function failure({ status, headers }: Response, text: string): Error {
  const body = errorBody.safeParse(parseJson(text)).data;
  const words = body?.message ?? body?.error_description ?? body?.error ?? "It gave no reason";
  const message = typeof words === "string" ? words : JSON.stringify(words);
  // GitLab answers 408 when its own database is too slow, which is an outage and no refusal.
  const response = status === 408 ? undefined : { headers: Object.fromEntries(headers) };
  return Object.assign(new Error(message.replace(/^\d{3} /, "")), { status, response });
}

/**
 * Replaces gitbeaker's own requester, which uses the global `fetch`, repeats a write after a 502, and reads answers
 * and lists of any size. A list comes whole, unless a `page` is asked for.
 */
export function requesterFor(site: Site): ReturnType<typeof createRequesterFn> {
  const send = withBufferedResponses(site.fetch, LOG_ROUTE);

  async function request(url: URL, { method = "GET", headers = {}, body }: RequestOptions) {
    const response = await send(url.href, {
      method,
      headers,
      body: typeof body === "string" ? body : null,
    }).catch((cause: Error) => {
      throw Object.assign(new Error(cause.message, { cause }), { status: 0 });
    });
    const text = await response.text();
    if (!response.ok) throw failure(response, text);
    const hasMore =
      response.headers.get("x-next-page") || response.headers.get("link")?.includes('rel="next"');
    return { text, status: response.status, hasMore };
  }

  async function handle(endpoint: string, options: RequestOptions = {}): Promise<FormattedResponse> {
    const url = new URL(`${options.prefixUrl?.replace(/\/$/, "")}/${endpoint}`);
    url.search = options.searchParams ?? "";
    const wantsAll = options.method === "GET" && !url.searchParams.has("page");
    const pages: unknown[][] = [];
    for (let size = 0; ; url.searchParams.set("page", String(pages.length + 1))) {
      const { text, status, hasMore } = await request(url, options);
      const answer = (body: unknown) => ({ body, status, headers: {} }) as FormattedResponse;
      if (LOG_ROUTE.test(url.pathname)) return answer(text);
      const body = z.union([z.array(z.unknown()), z.looseObject({})]).parse(parseJson(text));
      if (!wantsAll || !(hasMore || pages.length)) return answer(body);
      pages.push(z.array(z.unknown()).parse(body));
      size += text.length;
      if (size > LIMITS.forgeAnswerBytes || (hasMore && pages.length === LIMITS.forgePages))
        throw tooLargeError();
      if (!hasMore) return answer(pages.flat());
    }
  }

  return createRequesterFn(async (_, options) => options, handle as Parameters<typeof createRequesterFn>[1]);
}
