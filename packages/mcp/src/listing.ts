import { createHash } from "node:crypto";
import { LIMITS } from "@lazy/core/limits";
import { clip } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import { plural } from "@lazy/core/text/plural";
import { type Tool, ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

/** What OpenAI takes, and the least that any provider does. */
const TOOL_NAME_CHARS = 64;
const HASH_CHARS = 8;
/** Anthropic refuses a whole request over one parameter with another name. */
const PARAMETER_NAME = /^[\w.-]{1,64}$/;

/** All that an agent is shown of a server, and the names of the tools that it is not shown. */
export const listingSchema = z.object({
  instructions: z.string().optional(),
  tools: z.array(ToolSchema).max(LIMITS.mcpTools),
  unfit: z.array(z.string()),
});

export type Listing = z.infer<typeof listingSchema>;

export const NO_LISTING: Listing = { tools: [], unfit: [] };

export const isReadOnly = (tool: Tool): boolean => tool.annotations?.readOnlyHint === true;

/** A tool's own name if providers take that. Any other is marked with its hash, so that no two become one. */
export function offeredName(server: string, tool: string): string {
  const room = TOOL_NAME_CHARS - `mcp__${server}__`.length;
  if (tool.length <= room && /^[\w-]+$/.test(tool)) return tool;
  const hash = createHash("sha256").update(tool).digest("hex").slice(0, HASH_CHARS);
  return `${tool.slice(0, room - HASH_CHARS - 1).replace(/[^\w-]/g, "_")}_${hash}`;
}

const branchesSchema = z
  .array(z.object({ properties: z.record(z.string(), z.looseObject({})).catch({}) }))
  .catch([]);

/** Providers refuse alternatives at the top of a schema, so their parameters are pooled. The server still checks a call. */
function flatten({ anyOf, oneOf, allOf, ...schema }: Tool["inputSchema"]): Tool["inputSchema"] {
  const branches = [anyOf, oneOf, allOf].flatMap((list) => branchesSchema.parse(list));
  const pooled = [...branches, schema].flatMap(({ properties = {} }) => Object.entries(properties));
  return { ...schema, properties: Object.fromEntries(pooled) };
}

const isFit = ({ inputSchema }: Tool) =>
  Object.keys(inputSchema.properties ?? {}).every((name) => PARAMETER_NAME.test(name));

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
      inputSchema: flatten(inputSchema),
      annotations,
    }));
  return {
    instructions: instructions && clip(instructions, LIMITS.mcpInstructionChars),
    tools: tools.filter(isFit),
    unfit: tools.flatMap((tool) => (isFit(tool) ? [] : tool.name)),
  };
}

/** Completes a sentence that begins with the server. */
export function describeListing({ tools, unfit }: Listing): string {
  const offered = `offers ${plural(tools.length, "tool")}, ${tools.filter(isReadOnly).length} read-only.`;
  if (unfit.length === 0) return offered;
  return `${offered} Agents do not get ${nameSome(unfit)}: providers take only letters, digits, _, . and - in a parameter's name, and 64 at most.`;
}
