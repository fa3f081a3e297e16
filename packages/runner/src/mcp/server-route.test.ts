import { LIMITS } from "@lazy/core/limits";
import { NO_LISTING } from "@lazy/mcp/listing";
import { expect, test, vi } from "vitest";
import { serverRoutes } from "./server-route";

const CALL = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "find" } };

function routeTo(call) {
  const server = { name: "tracker", listing: NO_LISTING, call };
  const [route] = serverRoutes([server], () => [server]);
  return (message, signal = new AbortController().signal) =>
    route.answer({ body: Buffer.from(JSON.stringify(message)), signal });
}

test("a turn has only so many calls open, until one's answer has been read, and sends no batch", async () => {
  const call = vi.fn(async () => ({ content: [] }));
  const send = routeTo(call);
  const read = new AbortController();
  for (let open = 0; open < LIMITS.mcpOpenCalls; open++) await send(CALL, open ? undefined : read.signal);
  expect(String((await send(CALL)).body)).toContain("This one was not made");
  read.abort();
  expect((await send([CALL, { ...CALL, id: 2 }])).status).toBe(400);
  expect(JSON.parse(String((await send(CALL)).body)).result).toEqual({ content: [] });
  expect(call).toHaveBeenCalledTimes(LIMITS.mcpOpenCalls + 1);
});
