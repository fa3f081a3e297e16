import { LIMITS } from "@lazy/core/limits";
import { MCP_JSON, mcpJsonNotice } from "@lazy/core/settings/mcp-json";
import type { Box } from "../box";
import type { Shell } from "../environment/shell";
import type { TurnRun } from "../run/run";
import { readWorktreeFile } from "../worktree/instructions";
import type { OpenServers } from "./start-servers";

const NONE: OpenServers = { briefing: [], beforeStep: async () => {}, close: async () => {} };

async function nameIgnoredFile({ assignment, transcript }: TurnRun, box: Box): Promise<void> {
  const notice = mcpJsonNotice(await readWorktreeFile(box, MCP_JSON, LIMITS.manifestBytes), {
    configured: assignment.mcp_servers.map(({ name }) => name),
    isTrusted: assignment.sandbox.trust_repo_agent_config,
    harness: assignment.agent.harness,
  });
  if (notice) transcript.notice("warning", notice);
}

/** MCP's SDK is slow to load and large, so a runner loads it only for a project that has a server. */
export async function openServers(run: TurnRun, shell: Shell, box: Box): Promise<OpenServers> {
  await nameIgnoredFile(run, box);
  if (run.assignment.mcp_servers.length === 0) return NONE;
  return (await import("./start-servers")).startServers(run, shell, box);
}
