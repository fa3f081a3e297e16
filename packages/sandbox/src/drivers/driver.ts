/** A host path, and where it appears inside. */
export type Mount = {
  source: string;
  target: string;
  writable?: boolean;
  /** A host folder that shows through `source`, as an overlay, and is never written. Needs `supportsOverlays`. */
  lower?: string;
};

export type SandboxSpec = {
  mounts: Mount[];
  /** Small read-only files, by their path inside. */
  files?: Record<string, string>;
  /** Host folders that must not show through, even if they lie within a system folder. */
  hidden?: string[];
  /** The most that its processes may use together. */
  memoryBytes?: number;
  /** Only a container has this limit. */
  cpus?: number;
  /** The container's image. Without it, the driver's own is used. */
  image?: string;
  /** Names that resolve to the sandbox's loopback. */
  hosts?: string[];
};

/** `id` is a UUID, new for each launch. */
export type NamedSpec = SandboxSpec & { id: string };

/** A command line that starts the supervisor. */
export type Launch = {
  argv: string[];
  /** The command reads these from file descriptors `FIRST_INPUT` and up. */
  inputs?: (string | Buffer)[];
  /** The command's whole environment. By default, only a PATH. */
  env?: Record<string, string>;
  /** How long the start may take. By default, a minute. */
  startMs?: number;
  /** Set if the driver has no limit of its own, and the host must watch the sandbox's memory. */
  watchedBytes?: number;
  /** The signal that stops the sandbox. By default, SIGKILL. */
  stopSignal?: NodeJS.Signals;
};

export type Driver = {
  name: "bubblewrap" | "docker" | "podman" | "none";
  /** Only a container has an image. */
  ownImage?: string;
  /** False if only the programs of an image can run inside. */
  runsHostPrograms: boolean;
  /** It knows how to mount an overlay, though the machine may still refuse one. */
  mayOverlay?: boolean;
  /** Throws if this machine plainly cannot run it. */
  launch(spec: NamedSpec, supervisorSource: string): Promise<Launch>;
  /** A command that removes all that a launch leaves. It runs at the sandbox's end, even if Lazy was killed. */
  cleanUp?(spec: NamedSpec): Pick<Launch, "argv" | "env">;
  /** Maps the spec's paths to host paths, for a driver that cannot mount them. */
  hostPaths?(spec: NamedSpec): Map<string, string>;
  /** The next step for a person whose sandbox failed with this message. */
  remedy(failure: string): string;
};

export const FIRST_INPUT = 4;

export const SANDBOX_HOME = "/home/agent";
export const SUPERVISOR = "/lazy/supervisor.cjs";

/** The self-test's failures in a sandbox that did start. */
export const NO_GIT = "git does not run in it.";
export const OLD_GIT = "its git is too old";
export const NO_WRITE = "it cannot write to a folder that is mounted in it.";
