import type { Stage } from "@lazy/core/runner/trial";
import { MCP_JSON } from "@lazy/core/settings/mcp-json";
import type { Project } from "@lazy/db/client";
import { projectServers } from "../../connections/mcp-access";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { ignoredServers } from "../mcp-servers/list-servers";
import { type ServerTest, tryServer } from "../mcp-servers/test-server";
import type { Finding } from "./finding";

/** Whether the latest trial started the commands that the Configuration has now. */
async function passedTrial({ db }: Engine, { id, configurationToml }: Project): Promise<boolean> {
  const trial = await db.trial.findFirst({
    where: { run: { projectId: id } },
    orderBy: { run: { createdAt: "desc" } },
  });
  return (
    trial?.configurationToml === configurationToml &&
    (trial.stages as Stage[]).some(({ name, state }) => name === "services" && state === "passed")
  );
}

/** A turn goes on without a server, so one that fails is only a warning. So is one that nothing has tried. */
function judge({ state, message }: ServerTest, hasPassedTrial: boolean): Omit<Finding, "name"> {
  if (state === "untested" && hasPassedTrial)
    return { status: "ok", message: "It started in the latest trial." };
  return { status: state === "working" ? "ok" : "warning", message };
}

export async function examineMcpServers(engine: Engine, project: Project): Promise<Finding[]> {
  const servers = await projectServers(engine, project, settingsOf(engine, project).mcp);
  const tests = await Promise.all(servers.map(tryServer));
  const hasPassedTrial = tests.length > 0 && (await passedTrial(engine, project));
  const findings = tests.map((test) => ({ name: `MCP ${test.name}`, ...judge(test, hasPassedTrial) }));
  const message = await ignoredServers(engine, project);
  return message ? [...findings, { name: MCP_JSON, status: "warning", message }] : findings;
}
