import {
  type AgentCapabilities,
  type ClientContext,
  type McpServer,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type SessionConfigOption,
} from "@agentclientprotocol/sdk";
import type { TurnAssignment } from "@lazy/core/runner/assignment";
import type { Sandbox } from "@lazy/sandbox/sandbox";
import { WORKSPACE } from "../box";
import { Failure } from "../run/outcomes";
import type { OfferedServer } from "./mcp-servers";

const MOST_CHOICES_NAMED = 30;

export type Session = { id: string; options: SessionConfigOption[]; takesPictures: boolean };

/** Every agent must take an MCP server on stdio, while HTTP is optional. */
const STDIO_BRIDGE = `require("node:readline").createInterface({ input: process.stdin }).on("line", async (body) => {
  const text = await (await fetch(process.argv[1], { method: "POST", body })).text();
  if (text.trim()) console.log(JSON.stringify(JSON.parse(text)));
});`;

function describeServer({ mcpCapabilities }: AgentCapabilities, { name, url }: OfferedServer): McpServer {
  if (mcpCapabilities?.http) return { type: "http", name, url, headers: [] };
  return { name, command: "/usr/bin/env", args: ["node", "-e", STDIO_BRIDGE, url], env: [] };
}

/** Begins a session, or goes on with `resumed`. Null if the agent has no way to do that. */
export async function openSession(
  agent: ClientContext,
  resumed: string | null,
  servers: OfferedServer[],
  { rewritePaths }: Sandbox,
): Promise<Session | null> {
  // With no capabilities of ours, the agent reads files and runs commands itself, inside the sandbox.
  const hello = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (hello.protocolVersion !== PROTOCOL_VERSION) {
    const detail = `The agent speaks version ${hello.protocolVersion} of the Agent Client Protocol, and Lazy speaks version ${PROTOCOL_VERSION}. Install a release of the agent that does too.`;
    throw new Failure("missing_program", detail);
  }
  const can = hello.agentCapabilities ?? {};
  const mcpServers = servers.map(({ name, url }) => describeServer(can, { name, url: rewritePaths(url) }));
  const place = { cwd: rewritePaths(WORKSPACE), mcpServers };
  const takesPictures = can.promptCapabilities?.image === true;
  if (resumed === null) {
    const { sessionId, configOptions } = await agent.request<NewSessionResponse>("session/new", place);
    return { id: sessionId, options: configOptions ?? [], takesPictures };
  }
  if (!can.loadSession && !can.sessionCapabilities?.resume) return null;
  const method = can.loadSession ? "session/load" : "session/resume";
  const loaded = await agent.request(method, { ...place, sessionId: resumed });
  return { id: resumed, options: loaded?.configOptions ?? [], takesPictures };
}

function choicesOf(options: SessionConfigOption[], category: string) {
  const option = options.find((candidate) => candidate.category === category);
  if (option?.type !== "select") return null;
  const values = option.options.flatMap((entry) => ("group" in entry ? entry.options : entry));
  return { configId: option.id, values: values.map(({ value }) => value) };
}

/** Selects the profile's model, then its effort if the agent offers that level for the model. */
export async function applyProfile(
  agent: ClientContext,
  session: Session,
  { model, effort }: TurnAssignment["agent"],
  warn: (text: string) => void,
): Promise<void> {
  const choose = (configId: string, value: string) =>
    agent.request("session/set_config_option", { sessionId: session.id, configId, value });
  let { options } = session;
  const models = choicesOf(options, "model");
  if (model && !models) warn(`The agent offers no choice of model, so "${model}" was not selected.`);
  if (model && models) {
    const { configId, values } = models;
    const value = values.includes(model) ? model : values.find((offered) => offered.endsWith(`/${model}`));
    if (!value) {
      const offered = values.slice(0, MOST_CHOICES_NAMED).join(", ");
      throw new Failure(
        "unknown_model",
        `The agent does not know the model "${model}". It offers ${offered}.`,
      );
    }
    options = (await choose(configId, value)).configOptions;
  }
  const efforts = choicesOf(options, "thought_level");
  if (efforts?.values.includes(effort)) await choose(efforts.configId, effort);
}
