import { credentialOf, HARNESS_TRAITS, PROVIDER_PROTOCOLS } from "./agents";
import { COMMAND_FORM, type Settings } from "./schema";

export type Finding = { path: string[]; message: string };

/** Each profile that names a protocol which it cannot speak. */
export function protocolFaults({ agents }: Pick<Settings, "agents">): Finding[] {
  return Object.entries(agents).flatMap(([name, { harness, credential, protocol }]) => {
    const provider = credentialOf({ harness, credential });
    const { protocols } = HARNESS_TRAITS[harness];
    const spoken =
      provider === "none" ? [] : PROVIDER_PROTOCOLS[provider].filter((one) => protocols.includes(one));
    if (!protocol || spoken.includes(protocol)) return [];
    const message = `with the credential ${provider}, ${harness} speaks ${spoken.join(" or ") || "to no model"}`;
    return [{ path: ["agents", name, "protocol"], message }];
  });
}

/** Values that are each valid, and cannot hold together. */
export function contradictions({ agent, agents }: Settings): Finding[] {
  const findings: Finding[] = [];
  for (const [name, { harness, command, credential }] of Object.entries(agents)) {
    const { needsCommand, credentials: usable } = HARNESS_TRAITS[harness];
    if (needsCommand && !command[0])
      findings.push({ path: ["agents", name, "command"], message: COMMAND_FORM });
    if (credential && !usable.includes(credential))
      findings.push({
        path: ["agents", name, "credential"],
        message: `${harness} needs ${usable.join(" or ")}`,
      });
  }
  findings.push(...protocolFaults({ agents }));
  const named = [
    { path: ["agent", "agent_id"], name: agent.agent_id },
    ...Object.entries(agent.by_type).map(([type, name]) => ({ path: ["agent", "by_type", type], name })),
  ];
  for (const { path, name } of named.filter(({ name }) => !Object.hasOwn(agents, name)))
    findings.push({ path, message: `add an [agents.${name}] section, or name a profile that has one` });
  return findings;
}
