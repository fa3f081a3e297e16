import type { RunnerServer } from "@lazy/core/runner/protocol";
import type { Driver } from "@lazy/sandbox/sandbox";
import type { Logger } from "pino";
import type { Bounds } from "./bounds";
import type { Sizes } from "./disk/measure";
import type { DiskWatch } from "./disk/watch";
import type { Programs } from "./harnesses/harness";
import type { Mutex } from "./mutex";
import type { Repeat } from "./repeat";

/** Evicts worktrees, snapshots, caches, tools and mirrors to keep a runner within its disk budget. */
export type Evictor = {
  /** Nothing of the project's own, nor these folders, is removed until the returned function is called. */
  hold(owner: { projectId: string; team: string }, folders: string[]): Promise<() => Promise<void>>;
  /** Schedules a round of evictions. */
  tidy(): void;
  /** Resolves once no round is under way. */
  idle(): Promise<unknown>;
};

/** What all runs of one runner share. */
export type RunnerContext = {
  server: RunnerServer;
  serverUrl: string;
  token: string;
  /** The runner's own folder. */
  dir: string;
  /** Host folders that no sandbox may see. */
  hidden: string[];
  shown?: string[];
  programs: Programs;
  driver: Driver;
  /** Whether its sandboxes can mount overlays. The first call finds out. */
  hasOverlays(): Promise<boolean>;
  /** Projects' images that have passed the sandbox's test here. */
  testedImages: Set<string>;
  memoryBytes: number | undefined;
  cpus?: number;
  bounds: Bounds;
  sizes: Sizes;
  diskWatch: DiskWatch;
  evictor: Evictor;
  /** The runs that shared a package cache when it grew too large. */
  isolatedRuns: Set<string>;
  logger: Logger;
  repeat: Repeat;
  /** Keyed by the folder that is worked on. */
  mutex: Mutex;
};
