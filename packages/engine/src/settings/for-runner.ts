import type { Automation, Hook, SandboxSettings } from "@lazy/core/runner/environment";
import type { Settings } from "@lazy/core/settings/schema";
import type { Project } from "@lazy/db/client";
import type { Engine } from "../engine";

export function automationOf({ automation }: Settings): Automation {
  const hook = (name: "setup" | "pre_turn" | "post_turn"): Hook | null => {
    const command = automation[name];
    return command ? { command, timeout_s: automation[`${name}_timeout`] } : null;
  };
  return {
    setup: hook("setup"),
    pre_turn: hook("pre_turn"),
    post_turn: hook("post_turn"),
    services: automation.services,
  };
}

export function sandboxSettingsOf({ env }: Engine, project: Project, { sandbox }: Settings): SandboxSettings {
  return {
    image: sandbox.image ?? null,
    memory_mb: sandbox.memory_mb ?? null,
    cpus: sandbox.cpus ?? null,
    allow_hosts: sandbox.allow_hosts.map((pattern) => ({
      pattern,
      set_by_operator: project.operatorAddresses.includes(pattern),
    })),
    private_hosts: env.allowedPrivateHosts,
    trust_repo_agent_config: sandbox.trust_repo_agent_config,
  };
}
