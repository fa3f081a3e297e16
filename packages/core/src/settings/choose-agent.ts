import { LazyError } from "../errors";
import type { TaskType } from "../tasks/views";
import { type AgentProfile, credentialOf, type Effort } from "./agents";
import type { Settings } from "./schema";

export function agentProfiles(settings: Settings): AgentProfile[] {
  return Object.entries(settings.agents).map(([name, profile]) => ({
    name,
    harness: profile.harness,
    description: profile.description ?? "",
    model: profile.model ?? null,
    effort: profile.effort ?? settings.agent.effort,
    command: profile.command,
    credential: credentialOf(profile),
    endpoint: profile.endpoint ?? null,
    protocol: profile.protocol ?? null,
    runner: profile.runner,
  }));
}

/** What a task has chosen for itself; null follows the project's settings. */
export type AgentChoice = { agent: string | null; model: string | null; effort: Effort | null };

export function usualAgent({ agent }: Settings, type: TaskType): string {
  return agent.by_type[type] ?? agent.agent_id;
}

export function chooseAgent(settings: Settings, choice: AgentChoice, type: TaskType): AgentProfile {
  const profiles = agentProfiles(settings);
  const name = choice.agent ?? usualAgent(settings, type);
  const profile = profiles.find((candidate) => candidate.name === name);
  if (!profile) {
    const offered = profiles.map((candidate) => candidate.name).join(", ");
    throw new LazyError(
      "invalid",
      `This project has no agent "${name}". Choose one of ${offered}, or add [agents.${name}] to the project's settings.`,
    );
  }
  return { ...profile, model: choice.model ?? profile.model, effort: choice.effort ?? profile.effort };
}

/**
 * A choice stays on its task.
 * Switching the agent resets the model and effort, unless the change sets them too.
 */
export function changeChoice(
  current: AgentChoice,
  change: { [Key in keyof AgentChoice]?: AgentChoice[Key] | undefined },
): AgentChoice {
  const switched = change.agent != null && change.agent !== current.agent;
  return {
    agent: change.agent ?? current.agent,
    model: change.model ?? (switched ? null : current.model),
    effort: change.effort ?? (switched ? null : current.effort),
  };
}
