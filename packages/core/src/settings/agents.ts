import { MODEL_PROTOCOLS, type ModelProtocol, PROTOCOL_NAMES } from "../models/protocols";

export const HARNESSES = ["claude-code", "codex", "acp", "command"] as const;
export type Harness = (typeof HARNESSES)[number];

/** A key is filed under one of these: its own provider, or the one whose API its endpoint speaks. */
export const PROVIDERS = ["anthropic", "openai"] as const;
export type Provider = (typeof PROVIDERS)[number];

export const PROVIDER_NAMES: Record<Provider, string> = { anthropic: "Anthropic", openai: "OpenAI" };

export const ENDPOINTS: Record<Provider, string> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com",
};

/** The first is the provider's default. */
export const PROVIDER_PROTOCOLS: Record<Provider, [ModelProtocol, ...ModelProtocol[]]> = {
  anthropic: ["messages"],
  openai: ["responses", "chat_completions"],
};

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** Which of the team's keys an agent's gateway spends. */
export const CREDENTIALS = [...PROVIDERS, "none"] as const;
export type Credential = (typeof CREDENTIALS)[number];

type HarnessTraits = {
  /** The credentials that the harness can use. The first is its default. */
  credentials: [Credential, ...Credential[]];
  protocols: readonly ModelProtocol[];
  /** The harness has no program of its own, so a profile must name one. */
  needsCommand: boolean;
};

export const HARNESS_TRAITS: Record<Harness, HarnessTraits> = {
  "claude-code": { credentials: ["anthropic"], protocols: ["messages"], needsCommand: false },
  codex: { credentials: ["openai"], protocols: ["responses"], needsCommand: false },
  acp: { credentials: ["anthropic", "openai", "none"], protocols: MODEL_PROTOCOLS, needsCommand: true },
  command: { credentials: ["none", "anthropic", "openai"], protocols: MODEL_PROTOCOLS, needsCommand: true },
};

/** Where a turn runs: on the install's workers, or on a person's own machine. */
export const RUNNERS = ["hosted", "connector"] as const;
export type RunnerKind = (typeof RUNNERS)[number];

/** An agent as a project offers it. */
export type AgentProfile = {
  name: string;
  harness: Harness;
  description: string;
  /** Null leaves the choice to the harness. */
  model: string | null;
  effort: Effort;
  command: string[];
  credential: Credential;
  /** Null uses the endpoint that was entered with the key. */
  endpoint: string | null;
  /** Null uses the key's. */
  protocol: ModelProtocol | null;
  runner: RunnerKind;
};

export function credentialOf(profile: {
  harness: Harness;
  credential?: Credential | null | undefined;
}): Credential {
  return profile.credential ?? HARNESS_TRAITS[profile.harness].credentials[0];
}

/** The command may be a wrapper or a path. */
export function isOpencode({ harness, command }: Pick<AgentProfile, "harness" | "command">): boolean {
  return harness === "acp" && command.some((word) => word.includes("opencode"));
}

/** Why this agent cannot work over a connection of that protocol, if it cannot. */
export function protocolProblem(
  { harness, model, command }: Pick<AgentProfile, "harness" | "model" | "command">,
  protocol: ModelProtocol,
): string | null {
  const { protocols } = HARNESS_TRAITS[harness];
  const name = PROTOCOL_NAMES[protocol];
  if (!protocols.includes(protocol))
    return `${harness} speaks only ${protocols.map((one) => PROTOCOL_NAMES[one]).join(" and ")}, and its key is for an endpoint that speaks ${name}. Choose an agent that speaks that, such as opencode, or enter a key for another endpoint.`;
  if (protocol === "chat_completions" && isOpencode({ harness, command }) && !model)
    return `opencode has no model of its own choice at an endpoint that speaks ${name}. Name one in its profile, or for the task.`;
  return null;
}
