import { ReadableStream } from "node:stream/web";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@lazy/core/limits";
import type { RemoteServer } from "@lazy/core/runner/mcp-servers";
import { createMask } from "@lazy/core/text/mask";
import { createDispatcher } from "@lazy/network/dispatcher";
import { networkProblemIn } from "@lazy/network/problems";
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type JSONRPCErrorResponse, McpError } from "@modelcontextprotocol/sdk/types.js";
import { type Dispatcher, type RequestInit, fetch as send } from "undici";
import { trackAnswers } from "./answers";
import { FLOODS, type Link, NOT_MCP, ServerProblem, SessionEnded, TOO_LARGE } from "./connection";

const GOODBYE_MS = 1000;
/** Beside its calls, Lazy sends cancellations, and an answer to each request of the server's. */
const MOST_UNANSWERED = 4 * LIMITS.mcpOpenCalls;

/** Nothing that the server wrote is quoted: it may hold the credential, in a form that no mask knows. */
function describeStatus(status: number, { credential }: RemoteServer): string {
  if (status === 401 || status === 403)
    return credential
      ? `It refused the credential (status ${status}). Enter one that is complete and still active, in Settings → MCP servers.`
      : `It needs a credential (status ${status}). Add one in Settings → MCP servers.`;
  if (status < 0) return NOT_MCP;
  if (status < 400)
    return `It redirects elsewhere (status ${status}), where Lazy does not follow. Give its final address as its url.`;
  if (status === 404 || status === 405)
    return `It answered with status ${status}. Check that its url is the one for Streamable HTTP, which often ends in /mcp.`;
  return `It answered with status ${status}. Check its own log, or try again later.`;
}

async function* bounded(
  body: AsyncIterable<Uint8Array>,
  fail: (problem: string) => void,
): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > LIMITS.mcpAnswerBytes) return fail(TOO_LARGE);
      yield chunk;
    }
  } catch {
    fail("It broke off in the middle of an answer. Check its own log, or try again.");
  }
}

function fetchBy(
  dispatcher: Dispatcher,
  fail: (problem: string) => void,
  deliver: (response: JSONRPCErrorResponse) => void,
): FetchLike {
  const answerOwed = trackAnswers(deliver);
  let unanswered = 0;
  return async (url, init) => {
    const resumesAt = new Headers(init?.headers).get("last-event-id");
    // Lazy wants nothing that a server sends unasked, so it opens no stream but to resume an answer.
    if (init?.method === "GET" && resumesAt === null) return new Response(null, { status: 405 });
    if (unanswered >= MOST_UNANSWERED) {
      fail(FLOODS);
      throw new ServerProblem(FLOODS);
    }
    unanswered++;
    const answer = answerOwed({ body: init?.body, resumesAt });
    const sent = { ...init, headers: [...new Headers(init?.headers)], dispatcher } as RequestInit;
    const { status, headers, body } = await send(url, sent)
      .finally(() => unanswered--)
      .catch(({ cause }: { cause?: { code?: string } }) => {
        if (resumesAt) answer?.giveUp();
        throw new ServerProblem(
          networkProblemIn(cause)?.forTenant ??
            `It cannot be reached (${cause?.code ?? "no connection"}). Check that it is up, and its url.`,
        );
      });
    const type = headers.get("content-type")?.toLowerCase() ?? "";
    const isStream = status === 200 && type.includes("text/event-stream");
    const isRedirect = status >= 300 && status < 400;
    // The SDK reports neither a request that was only accepted, nor an answer that it could not resume.
    if (resumesAt ? !isStream && !isRedirect : status === 202) answer?.giveUp();
    if (status < 300 && status !== 202 && type.includes("html")) {
      await body?.cancel();
      throw new ServerProblem(
        "It answered with a web page, not as an MCP server does. Check its url, which often ends in /mcp.",
      );
    }
    const watched = body && answer && status < 300 ? answer.watch(body, isStream) : body;
    return new Response(
      watched && (ReadableStream.from(bounded(watched, fail)) as unknown as Response["body"]),
      {
        status,
        headers: [...headers],
      },
    );
  };
}

/**
 * A server that speaks Streamable HTTP. The SDK follows a redirect only within the origin, so the credential
 * goes nowhere else.
 */
export function remoteLink(server: RemoteServer): Link {
  const { url, pinned_address, credential } = server;
  let transport: StreamableHTTPClientTransport | undefined;
  return {
    // A value such as "Bearer TOKEN" may be echoed whole, or without its scheme.
    mask: createMask(credential ? [credential.value, credential.value.replace(/.* /, "")] : []),
    open(fail) {
      const dispatcher = createDispatcher(pinned_address, { headersTimeout: 0, bodyTimeout: 0 });
      const opened = new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: credential ? { [credential.header]: credential.value } : {} },
        fetch: fetchBy(dispatcher, fail, (response) => transport?.onmessage?.(response)),
      });
      const close = opened.close.bind(opened);
      let closing: Promise<void> | undefined;
      opened.close = () =>
        (closing ??= Promise.race([opened.terminateSession(), sleep(GOODBYE_MS, null, { ref: false })])
          .catch(() => {})
          .then(close)
          .then(() => dispatcher.destroy()));
      transport = opened;
      return opened;
    },
    explain(error) {
      if (error instanceof McpError && error.data instanceof ServerProblem) return error.data;
      if (!(error instanceof StreamableHTTPError)) return null;
      const status = error.code ?? -1;
      // The protocol asks for 404 when a session has ended, and many servers answer 400.
      const hasEnded = transport?.sessionId && (status === 404 || status === 400);
      return new (hasEnded ? SessionEnded : ServerProblem)(describeStatus(status, server));
    },
  };
}
