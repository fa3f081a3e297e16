import { randomUUID } from "node:crypto";
import { STILL_WAITING } from "@lazy/core/runner/protocol";

/** Lazy's tools over plain POSTs, as whoever holds this token. */
export function mcpClient(serverUrl: string, token: string, headers: Record<string, string> = {}) {
  async function post(method: string, params: object, key: string) {
    const response = await fetch(`${serverUrl}/api/mcp`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "idempotency-key": key, ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const body = await response.json();
    return body.result ?? { structuredContent: body };
  }
  return {
    names: async (): Promise<string[]> =>
      (await post("tools/list", {}, "list")).tools.map(({ name }) => name),

    /** Gives the result, or `{ error }`. Like the gateway, it repeats a call that is still waiting. */
    async call(name: string, input: object = {}, key: string = randomUUID()) {
      for (;;) {
        const result = await post("tools/call", { name, arguments: input }, key);
        if (!result._meta?.[STILL_WAITING]) return result.structuredContent;
      }
    },
  };
}
