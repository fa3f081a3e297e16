import type { Automation, Hook, SandboxSettings } from "@lazy/core/runner/environment";
import type { Settings } from "@lazy/core/settings/schema";
import type { Project } from "@lazy/db/client";
import type { Engine } from "../kernel/engine";

export function automationOf(project: Project, { automation }: Settings): Automation {
  const hook = (name: "install" | "setup" | "pre_turn" | "post_turn"): Hook | null => {
    const command = automation[name];
    return command ? { command, timeout_s: automation[`${name}_timeout`] } : null;
  };
  const install = hook("install");
  return {
    tools: automation.tools,
    install: install && {
      ...install,
      inputs: automation.install_inputs,
      generation: project.snapshotGeneration,
    },
    setup: hook("setup"),
    pre_turn: hook("pre_turn"),
    post_turn: hook("post_turn"),
    services: automation.services,
  };
}

/** Its entry in `operatorAddresses`. A host that the operator opened to mise is not thereby open to agents. */
export const asToolHost = (pattern: string): string => `tools ${pattern}`;

export function sandboxSettingsOf({ env }: Engine, project: Project, { sandbox }: Settings): SandboxSettings {
  const allowed = (pattern: string, entry: string) => ({
    pattern,
    set_by_operator: project.operatorAddresses.includes(entry),
  });
  return {
    image: sandbox.image ?? null,
    memory_mb: sandbox.memory_mb ?? null,
    cpus: sandbox.cpus ?? null,
    allow_hosts: sandbox.allow_hosts.map((pattern) => allowed(pattern, pattern)),
    tool_hosts: sandbox.tool_hosts.map((pattern) => allowed(pattern, asToolHost(pattern))),
    tool_mirrors: sandbox.tool_mirrors,
    private_hosts: env.allowedPrivateHosts,
    allow_web_search: sandbox.allow_web_search,
    trust_repo_agent_config: sandbox.trust_repo_agent_config,
  };
}
