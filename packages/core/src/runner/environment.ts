/** A shell command of the project's own. A `timeout_s` of 0 means no limit. */
export type Hook = { command: string; timeout_s: number };

/** `inputs` is `install_inputs`. `generation` rises each time that the project's snapshots are discarded. */
export type Install = Hook & { inputs: string[]; generation: number };

export type Automation = {
  /** Versions, by the names that mise gives tools. */
  tools: Record<string, string>;
  install: Install | null;
  setup: Hook | null;
  pre_turn: Hook | null;
  post_turn: Hook | null;
  /** Shell commands that keep running, by the host name that each is reached at. */
  services: Record<string, string>;
};

/** `host`, `*.host` or either with `:port`. One that the operator entered may lead to a private address. */
export type AllowedHost = { pattern: string; set_by_operator: boolean };

export type SandboxSettings = {
  /** Null is the runner's own default, for each of these three. */
  image: string | null;
  memory_mb: number | null;
  cpus: number | null;
  allow_hosts: AllowedHost[];
  /** What the tools stage may reach in place of those. */
  tool_hosts: AllowedHost[];
  /** The start of an address, and what the tools stage puts in its place. */
  tool_mirrors: Record<string, string>;
  /** The private hosts and ranges that the operator allows everyone. */
  private_hosts: string[];
  /** The provider may reach the web on an agent's behalf. */
  allow_web_search: boolean;
  /** Run the repository's own agent hooks and MCP servers. */
  trust_repo_agent_config: boolean;
};
