import type { TurnAssignment } from "@lazy/core/runner/assignment";
import { GATEWAY_URL } from "../gateway/gateway";
import { MCP_URL } from "../gateway/mcp-route";
import { serverPath } from "../mcp/server-route";

export type OfferedServer = { name: string; url: string };

/** The MCP servers that an agent is given, each at its address on the gateway. That answers even for one that is down. */
export function offeredServers(assignment: TurnAssignment): OfferedServer[] {
  const own = assignment.mcp_servers.map(({ name }) => ({ name, url: GATEWAY_URL + serverPath(name) }));
  return [{ name: "lazy", url: MCP_URL }, ...own];
}

/** The value of `LAZY_MCP_SERVERS`: each address by its server's name, as JSON. */
export function serversVariable(assignment: TurnAssignment): string {
  return JSON.stringify(Object.fromEntries(offeredServers(assignment).map(({ name, url }) => [name, url])));
}
