import type { Effort, Harness, Provider } from "../settings/agents";
import type { AssignedProject, Checkout } from "./checkout";
import type { Automation, Hook, SandboxSettings } from "./environment";
import type { Lease } from "./lease";

export type ModelAccess =
  | { kind: "none" }
  /** The sample project: the gateway answers from the bundled script. */
  | { kind: "scripted" }
  /**
   * `endpoint` is the part of the URL before `/v1`. If `pinned_address` is set, connect there: the address
   * rule passed that one, and DNS may change.
   */
  | { kind: Provider; endpoint: string; pinned_address: string | null; key: string; login?: AgentLogin }
  /** For a connector, which puts its owner's access in its place. */
  | { kind: "own"; provider: Provider };

/** In place of a key, the agent signs in as it does for the person. These lead it to where it keeps that login. */
export type AgentLogin = { home: string; folder: string | null };

/** The protocol to which a preview's tunnel is upgraded: HTTP/2, with a stream to `/<port>` for each connection. */
export const TUNNEL_PROTOCOL = "lazy-tunnel";

/** All that a runner is told of a run that it has claimed. */
export type Assignment = Checkout & {
  lease: Lease;
  lease_ms: number;
  /** The gateway sends it to `/api/mcp` as a bearer token. It never enters the sandbox. */
  turn_token: string;
  project: AssignedProject;
  task: { id: string; code: string };
  /** In a `read_only` turn the sandbox keeps the agent from changing the worktree. */
  turn: { sequence: number; author: { name: string; email: string }; read_only: boolean };
  agent: { harness: Harness; model: string | null; effort: Effort; command: string[] };
  /** How long the agent may go without completing a step of its own. 0 means for ever. */
  watchdog_ms: number;
  model: ModelAccess;
  sandbox: SandboxSettings;
  automation: Automation;
  /** For the agent and the project's commands. The runner masks the secret ones in all that it sends on. */
  variables: { name: string; value: string; is_secret: boolean }[];
  /** The conversation to continue. `digest` is the SHA-256 of its archive. */
  conversation: { id: string; digest: string } | null;
  /** Set for a run of `accept_check`, which has no agent. Its commit comes under one of `rescues`. */
  check?: { commit: string; hook: Hook };
  /** Set for a run of the `[serve]` services, which has no agent. The runner dials `tunnel_url` once one listens. */
  preview?: {
    commit: string;
    command: string | null;
    ports: number[];
    tunnel_url: string;
    tunnel_token: string;
  };
};
