import { createHash } from "node:crypto";
import { LIMITS } from "@lazy/core/limits";
import { clip } from "@lazy/core/text/harmless";
import { type Tool, ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

/** What OpenAI takes, and the least that any provider does. */
const TOOL_NAME_CHARS = 64;
const HASH_CHARS = 8;

/** All that an agent is shown of a server. */
export const listingSchema = z.object({
  instructions: z.string().optional(),
  tools: z.array(ToolSchema).max(LIMITS.mcpTools),
});

export type Listing = z.infer<typeof listingSchema>;

export const isReadOnly = (tool: Tool): boolean => tool.annotations?.readOnlyHint === true;

/** A tool's own name if providers take that. Any other is marked with its hash, so that no two become one. */
export function offeredName(server: string, tool: string): string {
  const room = TOOL_NAME_CHARS - `mcp__${server}__`.length;
  if (tool.length <= room && /^[\w-]+$/.test(tool)) return tool;
  const hash = createHash("sha256").update(tool).digest("hex").slice(0, HASH_CHARS);
  return `${tool.slice(0, room - HASH_CHARS - 1).replace(/[^\w-]/g, "_")}_${hash}`;
}

/**
 * The tools are sorted, since providers cache by prefix and a server need not keep an order. They have no
 * output schema, which a masked result might not fit.
 */
export function listingOf(server: string, own: Tool[], instructions?: string): Listing {
  const byName = new Map(own.map((tool) => [offeredName(server, tool.name), tool]));
  const tools = [...byName]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, { description, inputSchema, annotations }]) => ({
      name,
      description,
      inputSchema,
      annotations,
    }));
  return { instructions: instructions && clip(instructions, LIMITS.mcpInstructionChars), tools };
}
