import { MCP_URL } from "../gateway/mcp-route";
import type { StepInput } from "./harness";

export type OfferedServer = { name: string; url: string };

/** The MCP servers that an agent is given, each at its address on the gateway. */
export function offeredServers(_input: Pick<StepInput, "assignment">): OfferedServer[] {
  return [{ name: "lazy", url: MCP_URL }];
}
