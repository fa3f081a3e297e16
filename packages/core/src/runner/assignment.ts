import type { Effort, Harness, Provider } from "../settings/agents";
import type { Lease } from "./protocol";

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

/** A shell command of the project's own. A `timeout_s` of 0 means no limit. */
export type Hook = { command: string; timeout_s: number };

export type Automation = {
  setup: Hook | null;
  pre_turn: Hook | null;
  post_turn: Hook | null;
  /** Shell commands that keep running, by the host name that each is reached at. */
  services: Record<string, string>;
};

export type SandboxSettings = {
  /** Null is the runner's own default, for each of these three. */
  image: string | null;
  memory_mb: number | null;
  cpus: number | null;
  /** `host`, `*.host` or either with `:port`. One that the operator entered may lead to a private address. */
  allow_hosts: { pattern: string; set_by_operator: boolean }[];
  /** The private hosts and ranges that the operator allows everyone. */
  private_hosts: string[];
  /** Run the repository's own agent hooks and MCP servers. */
  trust_repo_agent_config: boolean;
};

/**
 * `floor` is the newest commit that Lazy or a person put on the branch. An agent may rewrite what comes
 * after it, but its head must contain it.
 */
export type BranchPosition = { head: string; floor: string; merge?: OwedMerge | null };

/** A sync's merge that conflicts. The runner begins it, and the agent finishes it. */
export type OwedMerge = {
  base: string;
  theirs: string;
  message: string;
  /** A ref whose commit has both as its parents. */
  carrier: { ref: string; commit: string };
};

/** The protocol to which a preview's tunnel is upgraded: HTTP/2, with a stream to `/<port>` for each connection. */
export const TUNNEL_PROTOCOL = "lazy-tunnel";

/** All that a runner is told of a run that it has claimed. */
export type Assignment = {
  lease: Lease;
  lease_ms: number;
  /** The gateway sends it to `/api/mcp` as a bearer token. It never enters the sandbox. */
  turn_token: string;
  /** `git_path` follows the server's URL. */
  project: { id: string; git_path: string };
  task: { id: string; code: string };
  /** In a `read_only` turn the sandbox keeps the agent from changing the worktree. */
  turn: { sequence: number; author: { name: string; email: string }; read_only: boolean };
  /** The worktree's `origin/<target>` must be at `target_head`, so that the agent can merge it. */
  branch: BranchPosition & { name: string; target: string; target_head: string };
  /** Uncommitted files of earlier turns: a commit whose parent is the head that they were made on. */
  loose: { ref: string; commit: string } | null;
  /** Work that could not go on the branch. The worktree gets each under the same ref. */
  rescues: { ref: string; commit: string }[];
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
