export const HARNESSES = ["claude-code", "codex", "acp", "command"] as const;
export type Harness = (typeof HARNESSES)[number];

/** The model APIs that the gateway speaks. */
export const PROVIDERS = ["anthropic", "openai"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** An agent as a project offers it. */
export type AgentProfile = {
  name: string;
  harness: Harness;
  description: string;
  /** Null leaves the choice to the harness. */
  model: string | null;
  effort: Effort;
  command: string[];
};

export function needsModelKey(harness: Harness): boolean {
  return harness !== "command";
}
