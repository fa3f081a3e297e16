export type SmallAgent = {
  version?: number;
  capabilities?: object;
  configOptions?: object[];
  /** A JSON-RPC error in answer to each of these methods. */
  errors?: Record<string, { code: number; message: string }>;
  /** Run when it is prompted. */
  shell?: string;
  /** Sent as `session/update` when it is prompted. A string is printed as it is. */
  updates?: (object | string)[];
  /** It asks for permission, and then calls `lazy_final` by way of the MCP server on stdio. */
  callsTool?: boolean;
  /** It does not exit when its input ends. */
  lingers?: boolean;
};

/** Its last message lists the requests that it got in this step, as JSON. */
const PROGRAM = `
const { execSync, spawnSync } = require("node:child_process");
const how = JSON.parse(process.argv[1]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const sessionId = "any text/at all";
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const heard = [];
let server, finish;
if (how.lingers) setInterval(() => {}, 1000);
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params, result } = JSON.parse(line);
  heard.push({ method, ...params, ...result });
  server = params?.mcpServers?.[0] ?? server;
  if (how.errors?.[method]) return send({ id, error: how.errors[method] });
  if (method === "initialize")
    return send({ id, result: { protocolVersion: how.version ?? 1, agentCapabilities: how.capabilities } });
  if (method === "session/load") say("Replayed.");
  if (!method) {
    const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "lazy_final" } });
    heard.push(JSON.parse(spawnSync(server.command, server.args, { input }).stdout));
    return finish();
  }
  if (method !== "session/prompt") return send({ id, result: { sessionId, configOptions: how.configOptions } });
  finish = () => {
    say(JSON.stringify(heard));
    send({ id, result: { stopReason: "end_turn" } });
  };
  if (how.shell) execSync(how.shell);
  for (const next of how.updates ?? []) typeof next === "string" ? console.log(next) : update(next);
  if (!how.callsTool) return finish();
  const options = ["reject_once", "allow_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  send({ id: "p", method: "session/request_permission", params: { sessionId, toolCall: { toolCallId: "1" }, options } });
});`;

/** The command of an ACP agent with no model, for the corners of the protocol that a real agent does not reach. */
export function smallAcpAgent(how: SmallAgent = {}): string[] {
  return ["node", "-e", PROGRAM, JSON.stringify(how)];
}
