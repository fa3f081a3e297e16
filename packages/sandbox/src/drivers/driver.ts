/** A host path, and where it appears inside. */
export type Mount = { source: string; target: string; writable?: boolean };

export type SandboxSpec = {
  mounts: Mount[];
  /** Small read-only files, by their path inside. */
  files?: Record<string, string>;
  /** Host folders that must not show through, even if they lie within a system folder. */
  hidden?: string[];
  /** Everything in the sandbox is killed if its processes together use more. */
  memoryBytes?: number;
  /** Only a container has this limit. */
  cpus?: number;
  /** Only a container has one. Without it, the driver's own is used. */
  image?: string;
  /** Names that resolve to the sandbox's loopback. */
  hosts?: string[];
};

/** A command line that starts the supervisor. It reads `inputs` from file descriptors `FIRST_INPUT` and up. */
export type Launch = { argv: string[]; inputs: string[] };

export type Driver = {
  /** Throws if this machine plainly cannot run it. */
  launch(spec: SandboxSpec, supervisorSource: string): Launch;
  /** The next step for a person whose sandbox failed to start with these words. */
  remedy(failure: string): string;
};

export const FIRST_INPUT = 4;

export const SANDBOX_HOME = "/home/agent";
