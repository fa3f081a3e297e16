import type { Readable } from "node:stream";
import { bareHost } from "@lazy/core/access/addresses";
import { isLazyError, LazyError, messageOf } from "@lazy/core/errors";
import { networkProblemIn } from "@lazy/network/problems";
import { type Dispatcher, request } from "undici";
import { checkHost } from "../../kernel/access/address-rule";
import { agentFor } from "../../kernel/access/guarded-fetch";
import type { Engine } from "../../kernel/engine";

const MOST_REDIRECTS = 5;

export type Call = {
  method: "GET" | "POST" | "PUT";
  href: string;
  headers: Record<string, string>;
  /** A function, because a redirect needs the body again. */
  body?: () => string | Readable;
  answerMs?: number;
};

/** Whether the operator set this address, so that it may be private. */
export type IsOperators = (url: URL) => boolean;

/**
 * Checks a link from an origin against the address rules. Returns the address to connect to, or null for any.
 */
export async function checkLink(
  engine: Engine,
  href: string,
  isOperators: IsOperators,
): Promise<string | null> {
  const url = URL.parse(href);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new LazyError(
      "forbidden",
      "Its LFS server gave a link that is not HTTP. Check that server's settings.",
    );
  return checkHost(engine, bareHost(url), {
    setByOperator: isOperators(url),
    ifUnknown: "origin_unreachable",
  });
}

/**
 * Unlike `fetch`, this does not keep an uploaded body in memory.
 * A redirect to another server carries no credential.
 */
export async function guardedRequest(
  engine: Engine,
  { method, href, headers, body, answerMs }: Call,
  isOperators: IsOperators,
): Promise<Dispatcher.ResponseData> {
  const plain = Object.entries(headers).filter(([name]) => /^(accept|content-.*|user-agent)$/.test(name));
  let next = href;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const dispatcher = agentFor(await checkLink(engine, next, isOperators));
    const url = new URL(next);
    const response = await request(url, {
      method,
      dispatcher,
      headers: url.origin === new URL(href).origin ? headers : Object.fromEntries(plain),
      body: body?.(),
      headersTimeout: answerMs,
    }).catch(throwUnreachable(url));
    const { location } = response.headers;
    if (response.statusCode < 301 || response.statusCode > 308 || typeof location !== "string")
      return response;
    await response.body.dump();
    next = URL.parse(location, next)?.href ?? "";
  }
  throw new LazyError("forbidden", `${new URL(href).host} redirects to nowhere. Check its settings.`);
}

/** The error names only the host, because the rest of a link may be a credential. */
export function throwUnreachable({ host }: URL): (error: unknown) => never {
  return (error) => {
    if (isLazyError(error)) throw error;
    const problem = networkProblemIn(error);
    if (problem) throw new LazyError("origin_unreachable", problem.forTenant);
    const cause = messageOf(error) || "no connection";
    throw new LazyError("origin_unreachable", `${host} did not answer (${cause}). Try again when it is up.`);
  };
}
