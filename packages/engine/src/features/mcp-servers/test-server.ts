import { messageOf } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { ProjectServer } from "@lazy/core/runner/mcp-servers";
import { clip, oneLine } from "@lazy/core/text/harmless";
import type { z } from "zod";
import { projectServers } from "../../connections/mcp-access";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { configuredServer, type serverInput } from "./list-servers";

const DESCRIPTION_CHARS = 199;
/** Within the time that any call may take. */
const PATIENCE_MS = LIMITS.longestWaitMs - 5000;

const NEEDS_A_SANDBOX =
  "It is a command, which runs only in a sandbox. To see that it starts, and its tools, run a trial: `lazy doctor --trial`.";

/** `message` says what it offers, or else why not, with the next step. The tools have the names that agents see. */
export type ServerTest = {
  name: string;
  state: "working" | "failed" | "untested";
  message: string;
  tools: { name: string; description: string; read_only: boolean }[];
};

/** Connects as a turn would, and lists the tools. None is called. */
export async function tryServer(server: ProjectServer): Promise<ServerTest> {
  const { name, access } = server;
  if (access.kind === "command") return { name, state: "untested", message: NEEDS_A_SANDBOX, tools: [] };
  if (access.kind === "unavailable") return { name, state: "failed", message: access.problem, tools: [] };
  // MCP's SDK is slow to load, and most installs never need it here.
  const { connect } = await import("@lazy/mcp/connection");
  const { describeListing, isReadOnly } = await import("@lazy/mcp/listing");
  const { remoteLink } = await import("@lazy/mcp/remote");
  const patience = AbortSignal.timeout(PATIENCE_MS);
  try {
    const { listing, close } = await connect(server, remoteLink(access), patience);
    await close();
    const tools = listing.tools.map((tool) => ({
      name: tool.name,
      description: clip(oneLine(tool.description ?? ""), DESCRIPTION_CHARS),
      read_only: isReadOnly(tool),
    }));
    return { name, state: "working", message: `It ${describeListing(listing)}`, tools };
  } catch (error) {
    const silence = `It gave no answer within ${PATIENCE_MS / 1000} s. Check that it works, and its url.`;
    return { name, state: "failed", message: patience.aborted ? silence : messageOf(error), tools: [] };
  }
}

export async function testServer(
  engine: Engine,
  caller: Person,
  { name, ...input }: z.infer<typeof serverInput>,
): Promise<ServerTest> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const server = configuredServer(settingsOf(engine, project), name);
  const [assigned] = await projectServers(engine, project, { [name]: server });
  return tryServer(assigned as ProjectServer);
}
