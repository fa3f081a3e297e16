import type { Connection } from "../models/connection";
import type { ModelProtocol } from "../models/protocols";
import type { Effort, Harness, Provider } from "../settings/agents";
import type { AssignedProject, Checkout } from "./checkout";
import type { SavedConversation } from "./conversation";
import type { Automation, Hook, SandboxSettings } from "./environment";
import type { Lease } from "./lease";
import type { ProjectServer } from "./mcp-servers";
import type { SentToolCall } from "./tool-call";

export type ModelAccess =
  | { kind: "none" }
  /** The sample project: the gateway answers from the bundled script. */
  | { kind: "scripted" }
  | ({ kind: "connection" } & Connection)
  /** For a connector, which puts its owner's access in its place, or says in `problem` why it cannot. */
  | { kind: "own"; provider: Provider; protocol: ModelProtocol; problem?: string }
  | AgentLogin;

/**
 * In place of a key, the agent signs in as it does for the person, and reaches its provider past the gateway.
 * `home` and `folder` lead it to that login. `proxies` are the person's own proxy variables.
 */
export type AgentLogin = {
  kind: "login";
  home: string;
  folder: string | null;
  proxies: Record<string, string>;
};

/** The protocol to which a preview's tunnel is upgraded: HTTP/2, with a stream to `/<port>` for each connection. */
export const TUNNEL_PROTOCOL = "lazy-tunnel";

type Author = { name: string; email: string };

/** What a run of any kind is told. */
export type CommonAssignment = {
  lease: Lease;
  lease_ms: number;
  project: AssignedProject;
  sandbox: SandboxSettings;
  automation: Automation;
  /** For the agent and the project's commands. The runner masks the secret ones in all that it sends on. */
  variables: { name: string; value: string; is_secret: boolean }[];
};

export type TurnAssignment = CommonAssignment &
  Checkout & {
    kind: "turn";
    /** The gateway sends it to `/api/mcp` as a bearer token. It never enters the sandbox. */
    turn_token: string;
    task: { id: string; code: string; is_cluster: boolean };
    /**
     * A `read_only` turn saves no files. Its sandbox keeps the agent from changing the task's worktree, or with
     * `in_copy` gives it another, which is thrown away.
     */
    turn: { sequence: number; author: Author; read_only: boolean; in_copy: boolean };
    agent: { harness: Harness; model: string | null; effort: Effort; command: string[] };
    /** How long the agent may go without completing a step of its own. 0 means for ever. */
    watchdog_ms: number;
    model: ModelAccess;
    mcp_servers: ProjectServer[];
    /** The conversation to continue. */
    conversation: SavedConversation | null;
    /** The calls that were waiting when the turn was suspended. The agent has yet to get their answers. */
    suspended_calls: SentToolCall[];
  };

/** A run with no agent works in a fresh worktree, with none of an agent's ignored files, and saves nothing. */
type Agentless = CommonAssignment &
  Checkout & {
    /** Where the worktree is put. If it is not on the branch, it comes under one of `rescues`. */
    commit: string;
    /** The value of `LAZY_TASK`. */
    task_code: string;
    author: Author;
  };

/** Runs `accept_check` on a merge. */
export type CheckAssignment = Agentless & { kind: "check"; check: Hook };

/** Runs the `[serve]` services. The runner dials `tunnel_url` once one listens. */
export type PreviewAssignment = Agentless & {
  kind: "preview";
  command: string | null;
  ports: number[];
  tunnel_url: string;
  tunnel_token: string;
};

/** Runs all that an accept's check would, on the default branch, and reports each stage. */
export type TrialAssignment = Agentless & {
  kind: "trial";
  check: Hook | null;
  /** Those that are commands, which only a sandbox can try. */
  mcp_servers: ProjectServer[];
};

export type AgentlessAssignment = CheckAssignment | PreviewAssignment | TrialAssignment;

/** All that a runner is told of a run that it has claimed. */
export type Assignment = TurnAssignment | AgentlessAssignment;
