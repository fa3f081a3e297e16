import { LIMITS } from "@lazy/core/limits";
import { parseJson } from "@lazy/core/text/parse-json";
import { listingSchema, NO_LISTING } from "@lazy/mcp/listing";
import { SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import type { Box } from "../box";
import { writeHomeFiles } from "../harnesses/home-files";
import type { TurnServer } from "./project-server";

const READ = `[ -f "$1" ] && head -c ${2 * LIMITS.mcpToolListBytes} "$1"`;

/**
 * Saves each server's listing with the conversation, and gives a server that is down the one saved there.
 * Providers cache by prefix, so tools that left and came back would have the conversation paid for twice more.
 */
export async function keepListings(box: Box, folder: string, servers: TurnServer[]): Promise<void> {
  const fileOf = ({ name }: TurnServer) => `${folder}/lazy-mcp-${name}.listing`;
  const up = servers.filter(({ problem }) => !problem);
  await writeHomeFiles(box, Object.fromEntries(up.map((one) => [fileOf(one), JSON.stringify(one.listing)])));
  for (const server of servers.filter(({ problem }) => problem)) {
    const argv = ["sh", "-c", READ, "sh", `${SANDBOX_HOME}/${fileOf(server)}`];
    const { output } = await box.exec(argv, { mayDecline: true });
    server.listing = listingSchema.safeParse(parseJson(output)).data ?? NO_LISTING;
  }
}
