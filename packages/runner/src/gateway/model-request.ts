import { z } from "zod";
import { parseJson } from "./model-refusal";

/** The types of the tools that reach the web from the provider, in either API. */
const WEB_TOOL = /^(web_search|web_fetch|mcp)/;

const requestSchema = z
  .object({
    model: z.string().catch(""),
    background: z.boolean().catch(false),
    tools: z.array(z.object({ type: z.string() }).catch({ type: "" })).catch([]),
    mcp_servers: z.array(z.unknown()).catch([]),
  })
  .catch({ model: "", background: false, tools: [], mcp_servers: [] });

/** The model that a request asks for, and why it may not go out, if it may not. */
export function readModelRequest(
  body: Buffer,
  allowsWebSearch: boolean,
): { model: string; refusal: string | null } {
  const { model, background, tools, mcp_servers } = requestSchema.parse(parseJson(String(body)));
  const reachesWeb = mcp_servers.length > 0 || tools.some(({ type }) => WEB_TOOL.test(type));
  const refusals = [
    background && "Lazy cannot meter a reply that is made in the background. Leave `background` out.",
    reachesWeb &&
      !allowsWebSearch &&
      "Tools that reach the web from the provider are off. Leave them out, or have an admin turn on sandbox.allow_web_search.",
  ];
  return { model: model.slice(0, 200) || "unknown", refusal: refusals.find(Boolean) || null };
}
