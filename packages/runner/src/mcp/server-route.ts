import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "@lazy/core/limits";
import { errorAnswer, type Route } from "../gateway/gateway";
import type { TurnServer } from "./project-server";

const KEEP_ALIVE_MS = 20_000;

export const serverPath = (name: string): string => `/mcp/${name}`;

function unlessSlow(answering: Promise<Response>): Promise<Response | null> {
  const answered = new AbortController();
  const slow = sleep(KEEP_ALIVE_MS, null, { signal: answered.signal });
  return Promise.race([answering, slow]).finally(() => answered.abort());
}

/** JSON may begin with blank lines, and these keep the agent's HTTP client from giving up. */
async function* waitOut(answering: Promise<Response>): AsyncGenerator<Buffer> {
  let response: Response | null = null;
  for (; !response; response = await unlessSlow(answering)) yield Buffer.from("\n");
  yield Buffer.from(await response.arrayBuffer());
}

/** The project's servers, at the gateway. None of the agent's headers reaches one, and none of its own comes back. */
export function serverRoutes(servers: { name: string }[], offered: () => TurnServer[]): Route[] {
  const openCalls = new Set<AbortSignal>();
  /** A call counts until the agent has read its answer. */
  function admit(signal: AbortSignal): boolean {
    for (const call of openCalls) if (call.aborted) openCalls.delete(call);
    if (openCalls.size >= LIMITS.mcpOpenCalls) return false;
    openCalls.add(signal);
    return true;
  }

  return servers.map(({ name }) => ({
    method: "POST",
    path: serverPath(name),
    maxBodyBytes: LIMITS.requestBytes,
    async answer(request) {
      const target = offered().find((server) => server.name === name);
      if (!target) return errorAnswer(503, "The project's MCP servers start only with the agent.");
      if (/^\s*\[/.test(String(request.body)))
        return errorAnswer(400, "Send one JSON-RPC message in each request.");
      const { serveTools } = await import("./serve-tools");
      const answering = serveTools(target, request, admit);
      const response = await unlessSlow(answering);
      return {
        status: response?.status ?? 200,
        headers: { "content-type": "application/json" },
        body: response ? [await response.text()] : waitOut(answering),
      };
    },
  }));
}
