import { parseJson } from "@lazy/core/text/parse-json";
import { z } from "zod";

/** The types of the tools that reach the web from the provider, in any protocol. */
const WEB_TOOL = /^(openrouter:)?(web_search|web_fetch|mcp)/;
const SEARCHING_MODEL = /:online\b|-search-(preview|api)\b/;

const requestSchema = z.object({
  model: z.string().catch(""),
  background: z.boolean().catch(false),
  tools: z.array(z.object({ type: z.string() }).catch({ type: "" })).catch([]),
  mcp_servers: z.array(z.unknown()).catch([]),
  /** Chat Completions' way to search, and OpenRouter's. */
  web_search_options: z.unknown().optional(),
  plugins: z.array(z.object({ id: z.string() }).catch({ id: "" })).catch([]),
});

/**
 * The model that a request asks for, and why it may not go out, if it may not. Null if it is no JSON object: an
 * endpoint might read it all the same, with what Lazy could not check.
 */
export function readModelRequest(
  body: Buffer,
  allowsWebSearch: boolean,
): { model: string; refusal: string | null } | null {
  const request = requestSchema.safeParse(parseJson(String(body))).data;
  if (!request) return null;
  const { model, background, tools, mcp_servers, plugins, web_search_options } = request;
  const reachesWeb =
    mcp_servers.length > 0 ||
    tools.some(({ type }) => WEB_TOOL.test(type)) ||
    Boolean(web_search_options) ||
    plugins.some(({ id }) => id === "web") ||
    SEARCHING_MODEL.test(model);
  const refusals = [
    background && "Lazy cannot meter a reply that is made in the background. Leave `background` out.",
    reachesWeb &&
      !allowsWebSearch &&
      "Tools that reach the web from the provider are off. Leave them out, or have an admin turn on sandbox.allow_web_search.",
  ];
  return { model: model.slice(0, 200) || "unknown", refusal: refusals.find(Boolean) || null };
}
