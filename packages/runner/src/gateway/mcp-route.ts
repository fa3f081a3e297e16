import { randomUUID } from "node:crypto";
import { LIMITS } from "@lazy/core/limits";
import type { RunnerContext } from "../context";
import { CALL_TIMEOUT_MS } from "../server-calls";
import { GATEWAY_URL, type Route } from "./gateway";

export const MCP_URL = `${GATEWAY_URL}/mcp`;

function callsATool(body: Buffer): boolean {
  try {
    return [JSON.parse(String(body))].flat().some((message) => message?.method === "tools/call");
  } catch {
    return false;
  }
}

/** Lazy's tools. The server sees the turn's token and none of the agent's headers. */
export function mcpRoute(
  { serverUrl, repeat }: Pick<RunnerContext, "serverUrl" | "repeat">,
  turnToken: string,
  beforeToolCall: () => Promise<void>,
): Route {
  return {
    method: "POST",
    path: "/mcp",
    maxBodyBytes: LIMITS.requestBytes,
    async answer({ body, signal }) {
      if (callsATool(body)) await beforeToolCall();
      const headers = {
        authorization: `Bearer ${turnToken}`,
        "idempotency-key": randomUUID(),
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      };
      return repeat(async () => {
        const response = await fetch(`${serverUrl}/api/mcp`, {
          method: "POST",
          headers,
          body,
          redirect: "manual",
          signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
        });
        const answer = new Uint8Array(await response.arrayBuffer());
        if (response.status >= 500) throw new Error(`Lazy's server answered ${response.status}.`);
        const type = response.headers.get("content-type") ?? "application/json";
        return { status: response.status, headers: { "content-type": type }, body: [answer] };
      }, signal);
    },
  };
}
