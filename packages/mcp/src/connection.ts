import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { ServerTimeouts } from "@lazy/core/runner/mcp-servers";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { type Mask, maskAll } from "@lazy/core/text/mask";
import { describeSize } from "@lazy/core/text/size";
import { VERSION } from "@lazy/core/version";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { type Listing, listingOf, offeredName } from "./listing";

/** Lazy's own timers cut a request, so the SDK's must not. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };
const QUOTED_CHARS = 500;

export const NOT_MCP =
  "Its answer is not what MCP prescribes. Check that it is an MCP server, and up to date.";
export const TOO_LARGE = `It sent more than ${describeSize(LIMITS.mcpAnswerBytes)} in one answer. Ask it for less.`;

export const FLOODS =
  "It sends more requests than it takes answers to. Check that it is an MCP server, and up to date.";

/** What is wrong with a server, and the next step. It holds no secret. */
export class ServerProblem extends Error {
  override readonly name: string = "ServerProblem";
}

/** The server no longer knows the session, and did not act on the request. */
export class SessionEnded extends ServerProblem {}

/** The way to one server. */
export type Link = {
  /** Hides what the server may echo. */
  mask: Mask;
  /** `fail` ends the connection, and each open request with it. */
  open(fail: (problem: string) => void): Transport;
  /** The problem behind one of the transport's own errors. */
  explain?(error: unknown): ServerProblem | null;
  /** Anything more that is known of a server that gives no answer. */
  lastWords?(): string;
};

export type Connection = {
  listing: Listing;
  /** `name` is one of the listing's. A failure of the tool is a result, and one of the server a `ServerProblem`. */
  call(name: string, input: object | undefined, signal: AbortSignal): Promise<CallToolResult>;
  isOpen(): boolean;
  close(): Promise<void>;
};

export const failedCall = (text: string): CallToolResult => ({
  isError: true,
  content: [{ type: "text", text }],
});

async function listTools(client: Client): Promise<Tool[]> {
  const tools: Tool[] = [];
  let bytes = 0;
  let cursor: string | undefined;
  do {
    const request = { method: "tools/list", params: { cursor } };
    const page = await client.request(request, ListToolsResultSchema, NO_TIMEOUT);
    bytes += Buffer.byteLength(JSON.stringify(page));
    if (tools.length + page.tools.length > LIMITS.mcpTools || bytes > LIMITS.mcpToolListBytes)
      throw new ServerProblem(
        `It lists more than ${LIMITS.mcpTools} tools, or ${describeSize(LIMITS.mcpToolListBytes)} of them. Set it to offer fewer.`,
      );
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** Starts a session and lists the tools, or throws a `ServerProblem`. `signal` gives up on that. */
export async function connect(
  { name, start_timeout, call_timeout }: { name: string } & ServerTimeouts,
  link: Link,
  signal?: AbortSignal,
): Promise<Connection> {
  const { mask } = link;
  const client = new Client({ name: "lazy", version: VERSION });
  let ended: string | null = null;
  async function end(problem: string): Promise<void> {
    ended ??= problem;
    await client.close();
  }
  const close = () => end("Lazy has closed the connection.");
  const silence = (key: keyof ServerTimeouts, seconds: number) =>
    `It gave no answer within ${seconds} s. Check that it works, or raise mcp.${name}.${key}.\n${link.lastWords?.() ?? ""}`.trim();

  function problemOf(error: unknown): ServerProblem {
    const explained = link.explain?.(error);
    if (explained) return explained;
    if (ended) return new ServerProblem(ended);
    if (error instanceof ServerProblem) return error;
    if (error instanceof SyntaxError || error instanceof z.core.$ZodError) return new ServerProblem(NOT_MCP);
    const said = clip(oneLine(mask.text(messageOf(error))), QUOTED_CHARS);
    return new ServerProblem(`It failed with "${said}". Check its own log.`);
  }

  const slow = setTimeout(() => end(silence("start_timeout", start_timeout)), start_timeout * 1000);
  signal?.addEventListener("abort", close);
  let tools: Tool[];
  try {
    signal?.throwIfAborted();
    await client.connect(link.open(end), NO_TIMEOUT);
    tools = maskAll(mask, client.getServerCapabilities()?.tools ? await listTools(client) : []);
  } catch (error) {
    const problem = problemOf(error);
    await close();
    throw problem;
  } finally {
    clearTimeout(slow);
    signal?.removeEventListener("abort", close);
  }
  const ownNames = new Map(tools.map((tool) => [offeredName(name, tool.name), tool.name]));

  return {
    listing: listingOf(name, tools, maskAll(mask, client.getInstructions())),
    async call(tool, input, hungUp) {
      const request = { method: "tools/call", params: { name: ownNames.get(tool), arguments: input } };
      // The SDK cancels a request whenever its signal fires, even one that was answered.
      const cut = new AbortController();
      const cancel = () => cut.abort();
      const slow = setTimeout(cancel, call_timeout * 1000);
      hungUp.addEventListener("abort", cancel);
      try {
        hungUp.throwIfAborted();
        const options = { ...NO_TIMEOUT, signal: cut.signal };
        return maskAll(mask, await client.request(request, CallToolResultSchema, options));
      } catch (error) {
        hungUp.throwIfAborted();
        if (cut.signal.aborted) throw new ServerProblem(silence("call_timeout", call_timeout));
        if (error instanceof McpError && !ended && !link.explain?.(error))
          return failedCall(mask.text(error.message));
        throw problemOf(error);
      } finally {
        clearTimeout(slow);
        hungUp.removeEventListener("abort", cancel);
      }
    },
    isOpen: () => ended === null,
    close,
  };
}
