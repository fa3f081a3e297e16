export const HARNESSES = ["claude-code", "command"] as const;
export type Harness = (typeof HARNESSES)[number];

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
