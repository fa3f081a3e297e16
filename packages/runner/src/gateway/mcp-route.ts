import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { errorBody, isLazyError, messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { SentToolCall } from "@lazy/core/runner/protocol";
import type { WantedFile } from "@lazy/core/runner/wanted-file";
import { fetchServer } from "@lazy/network/fetch-server";
import type { RunnerContext } from "../context";
import { CALL_TIMEOUT_MS } from "../server-calls";
import { GATEWAY_URL, type Route } from "./gateway";
import { callsATool, fileWantedBy, isStillWaiting, withError, withNotice } from "./mcp-messages";

export const MCP_URL = `${GATEWAY_URL}/mcp`;

/** The file that a call of `lazy_attach` names, with that call's key. */
export type FileUpload = { path: string; wanted: WantedFile; key: string; signal: AbortSignal };

export type ToolCallHooks = {
  /** The key under which a call acts once. */
  keyOf(request: Buffer): string;
  before(): Promise<void>;
  /** The call has begun to wait on another run. The returned function is called once it no longer does. */
  onWait(call: SentToolCall): () => void;
  upload(file: FileUpload): Promise<void>;
  /** Returns a notice for the agent, which is added to the result. */
  after(): Promise<string | null>;
};

/** `answerTo` waits out a call that an earlier attempt made. */
export type McpRoute = Route & { answerTo(call: SentToolCall, signal: AbortSignal): Promise<Buffer> };

type Reply = { status: number; type: string; body: Buffer };

async function post(url: string, request: RequestInit, hungUp: AbortSignal): Promise<Reply> {
  hungUp.throwIfAborted();
  const over = new AbortController();
  const cut = () => over.abort();
  const slow = setTimeout(cut, CALL_TIMEOUT_MS);
  hungUp.addEventListener("abort", cut);
  try {
    const response = await fetchServer(url, {
      ...request,
      method: "POST",
      redirect: "manual",
      signal: over.signal,
    });
    const body = Buffer.from(await response.arrayBuffer());
    if (response.status >= 500) throw new Error(`Lazy's server answered ${response.status}.`);
    return {
      status: response.status,
      type: response.headers.get("content-type") ?? "application/json",
      body,
    };
  } finally {
    clearTimeout(slow);
    hungUp.removeEventListener("abort", cut);
  }
}

/** Lazy's tools. The server sees the turn's token and none of the agent's headers. */
export function mcpRoute(
  { serverUrl, repeat }: Pick<RunnerContext, "serverUrl" | "repeat">,
  turnToken: string,
  hooks: ToolCallHooks,
): McpRoute {
  const finish = async ({ body }: Reply) => withNotice(body, await hooks.after());

  function send({ key, body }: SentToolCall, signal: AbortSignal): Promise<Reply> {
    const headers = {
      authorization: `Bearer ${turnToken}`,
      "idempotency-key": key,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    return repeat(() => post(`${serverUrl}/api/mcp`, { headers, body }, signal), signal);
  }

  /** If the server asks for a file, uploads it and repeats the call. */
  async function sendWithFile(call: SentToolCall, request: Buffer, signal: AbortSignal): Promise<Reply> {
    const reply = await send(call, signal);
    const file = fileWantedBy(reply.body, request);
    if (!file) return reply;
    try {
      await hooks.upload({ ...file, key: call.key, signal });
    } catch (error) {
      const message = `The file could not be sent: ${messageOf(error)}. Attach it again.`;
      const body = isLazyError(error) ? errorBody(error) : { code: "internal" as const, message };
      return { ...reply, body: withError(reply.body, body) };
    }
    return send(call, signal);
  }

  /** JSON may begin with blank lines, and these keep the agent's HTTP client from giving up. */
  async function* waitOut(call: SentToolCall, signal: AbortSignal): AsyncGenerator<Buffer> {
    const endWait = hooks.onWait(call);
    let reply: Reply;
    try {
      do {
        yield Buffer.from("\n");
        reply = await send(call, signal);
      } while (isStillWaiting(reply.body));
    } finally {
      endWait();
    }
    yield await finish(reply);
  }

  return {
    method: "POST",
    path: "/mcp",
    maxBodyBytes: LIMITS.requestBytes,
    answerTo: (call, signal) => buffer(waitOut(call, signal)),
    async answer({ body, unmasked = body, signal }) {
      const isToolCall = callsATool(body);
      const call = { key: isToolCall ? hooks.keyOf(body) : randomUUID(), body: String(body) };
      if (isToolCall) await hooks.before();
      const reply = await sendWithFile(call, unmasked, signal);
      const head = { status: reply.status, headers: { "content-type": reply.type } };
      if (!isToolCall) return { ...head, body: [reply.body] };
      return { ...head, body: isStillWaiting(reply.body) ? waitOut(call, signal) : [await finish(reply)] };
    },
  };
}
