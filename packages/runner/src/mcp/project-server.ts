import { messageOf } from "@lazy/core/errors";
import { readOnlyRefusal } from "@lazy/core/prompts/mcp-server-prompt";
import type { ProjectServer } from "@lazy/core/runner/mcp-servers";
import { maskAll } from "@lazy/core/text/mask";
import { type Connection, connect, failedCall, ServerProblem, SessionEnded } from "@lazy/mcp/connection";
import { isReadOnly, type Listing, NO_LISTING } from "@lazy/mcp/listing";
import { remoteLink } from "@lazy/mcp/remote";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Shell } from "../environment/shell";
import { commandLink } from "./command-link";

const MOST_WARNINGS = 5;

/** One of the project's servers, through one turn. */
export type TurnServer = {
  name: string;
  /** What the agent is shown, which stays the same through the turn. */
  listing: Listing;
  /** Why it did not start. */
  problem: string | null;
  call(tool: string, input: object | undefined, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
};

/** Never throws. A server that is down, or goes down, is tried again at the next call. */
export async function startServer(
  server: ProjectServer,
  shell: Shell,
  turn: { read_only: boolean },
): Promise<TurnServer> {
  const { name, access } = server;
  const closed = new AbortController();
  const over = AbortSignal.any([shell.signal, closed.signal]);
  let current: Promise<Connection> | null = null;

  async function open(): Promise<Connection> {
    if (access.kind === "unavailable") throw new ServerProblem(access.problem);
    return connect(
      server,
      access.kind === "remote" ? remoteLink(access) : commandLink(shell, access.argv),
      over,
    );
  }
  async function connection(): Promise<Connection> {
    const last = current;
    const known = await last?.catch(() => null);
    if (known?.isOpen()) return known;
    // Calls that come together share one new connection.
    if (!current || current === last) current = open();
    return current;
  }

  async function call(tool: string, input: object | undefined, signal: AbortSignal): Promise<CallToolResult> {
    const live = await connection();
    // The server's own word counts, and not a listing that the conversation has kept.
    const found = live.listing.tools.find((offered) => offered.name === tool);
    if (!found) return failedCall(`The MCP server "${name}" has no such tool.`);
    if (turn.read_only && !isReadOnly(found)) return failedCall(readOnlyRefusal(name, tool));
    return live.call(tool, maskAll(shell.mask, input), signal).catch(async (error: unknown) => {
      if (error instanceof SessionEnded) await live.close();
      throw error;
    });
  }

  const warned = new Set<string>();
  function reportFailure(error: unknown): CallToolResult {
    if (!(error instanceof ServerProblem)) throw error;
    const text = `A call to the MCP server "${name}" failed. ${error.message}`;
    if (!warned.has(text) && warned.size < MOST_WARNINGS && !over.aborted) {
      warned.add(text);
      shell.transcript.notice("warning", text);
    }
    return failedCall(text);
  }

  const started = await connection().then(
    ({ listing }) => ({ listing, problem: null }),
    (error: unknown) => ({ listing: NO_LISTING, problem: messageOf(error) }),
  );
  return {
    name,
    ...started,
    call: (...args) =>
      call(...args)
        .catch((error: unknown) => (error instanceof SessionEnded ? call(...args) : Promise.reject(error)))
        .catch(reportFailure),
    async close() {
      closed.abort();
      await (await current?.catch(() => null))?.close();
    },
  };
}
