import { unavailableServerPrompt } from "@lazy/core/prompts/mcp-server-prompt";
import type { ProjectServer } from "@lazy/core/runner/mcp-servers";
import { describeListing, isReadOnly } from "@lazy/mcp/listing";
import type { Box } from "../box";
import type { Shell } from "../environment/shell";
import type { TurnRun } from "../run/run";
import { keepListings } from "./keep-listings";
import { startServer, type TurnServer } from "./project-server";

export type OpenServers = {
  /** What the agent should know of those that are down. */
  briefing: string[];
  /** Call this once the step's conversation is in place. */
  beforeStep(): Promise<void>;
  close(): Promise<void>;
};

const describeOffer = ({ name, listing }: TurnServer) =>
  `The MCP server "${name}" ${describeListing(listing)}`;

/** Starts the project's MCP servers side by side, offers them at the gateway, and says how each stands. */
export async function startServers(run: TurnRun, shell: Shell, box: Box): Promise<OpenServers> {
  const { assignment, transcript, signal } = run;
  const servers = await Promise.all(
    assignment.mcp_servers.map((server) => startServer(server, shell, assignment.turn)),
  );
  run.network.offer(servers);
  for (const server of signal.aborted ? [] : servers) {
    const { name, problem } = server;
    if (problem)
      transcript.notice("warning", `The turn goes on without the MCP server "${name}". ${problem}`);
    else transcript.notice("info", describeOffer(server));
  }
  const folder = run.harness.conversationFolder;
  return {
    briefing: servers.flatMap(({ name, problem }) => (problem ? unavailableServerPrompt(name, problem) : [])),
    async beforeStep() {
      if (folder) await keepListings(box, folder, servers).catch(run.onError);
    },
    close: async () => void (await Promise.all(servers.map((server) => server.close()))),
  };
}

/** For a trial: starts each server, names its tools and stops it. Says what went wrong; null if all started. */
export async function tryServers(assigned: ProjectServer[], shell: Shell): Promise<string | null> {
  const servers = await Promise.all(
    assigned.map((server) => startServer(server, shell, { read_only: true })),
  );
  await Promise.all(servers.map((server) => server.close()));
  for (const server of servers.filter(({ problem }) => !problem)) {
    const tools = server.listing.tools.map((tool) => tool.name + (isReadOnly(tool) ? " (read-only)" : ""));
    shell.transcript.notice("info", [describeOffer(server), ...tools].join("\n"));
  }
  const failed = servers.find(({ problem }) => problem);
  return failed ? `The MCP server "${failed.name}" did not start. ${failed.problem}` : null;
}
