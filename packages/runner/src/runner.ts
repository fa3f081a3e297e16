import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { join } from "node:path";
import { isLazyError, messageOf } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import { teamOf } from "@lazy/core/runner/checkout";
import { type Claim, HELLO_EVERY_MS, type Outcome, type RunnerServer } from "@lazy/core/runner/protocol";
import { chooseDriver, type DriverChoice } from "@lazy/sandbox/choose-driver";
import { supportsOverlays } from "@lazy/sandbox/overlays";
import { findSandboxProblem } from "@lazy/sandbox/self-test";
import type { Logger } from "pino";
import { type Bounds, readBounds } from "./bounds";
import type { RunnerContext } from "./context";
import { createEvictor } from "./disk/evictor";
import { createSizes } from "./disk/measure";
import { createDiskWatch } from "./disk/watch";
import type { Programs } from "./harnesses/harness";
import { helloInterval } from "./hello-interval";
import { createMutex } from "./mutex";
import { createRepeat, pause } from "./repeat";
import { executeRun } from "./run/execute-run";
import { takeRunnerFolder } from "./runner-folder";
import { createSlots } from "./slots";
import { discardBefore } from "./snapshots/records";
import { isSealed, listSnapshotProjects, listSnapshots } from "./snapshots/store";
import { eraseProject, listProjects } from "./worktree/erase-project";
import { evictWorktree } from "./worktree/evict";
import { listWorktrees } from "./worktree/folder";

const HELLO_RETRY_MS = 250;
/** How long a stopping runner tries to save and report. What it cannot save stays in the worktree. */
const STOP_MS = 6500;

export type RunnerOptions = {
  server: RunnerServer;
  serverUrl: string;
  token: string;
  /** The runner keeps `worktrees/`, `mirrors/`, `caches/`, `tools/`, `snapshots/`, `scratch/`, `trash/` and `runner-id` here. */
  dir: string;
  slots: number;
  /** By default, as with no variable set. */
  bounds?: Bounds;
  logger: Logger;
  programs: Programs;
  /** Host folders that no sandbox may see, besides `dir`. */
  hidden?: string[];
  /** Host folders that every sandbox may read, at the same path. */
  shown?: string[];
  /** The most that one sandbox may use. */
  memoryBytes?: number;
  cpus?: number;
  /** By default, the usual one for this system. */
  sandbox?: DriverChoice;
  /** Set if a queue notifies the runner of each queued run, so that its hellos need not find them. */
  hasQueue?: boolean;
  /** Called whenever the runner becomes able or unable to claim a run. At first it is unable. */
  onAvailable?(available: boolean): void;
  /** Called when a run begins. The function that it returns is called with the outcome. */
  onRun?(assignment: Assignment): (outcome: Outcome | null) => void;
};

export type Runner = {
  /** Tells the runner that a run may be queued. */
  notify(): void;
  /**
   * Kills its agents, saves their work and hands their turns back to the queue. After a `fault` of its own it
   * reports them as crashed, so that a turn which breaks its runner cannot go round for ever.
   */
  stop(fault?: unknown): Promise<void>;
};

export function startRunner(options: RunnerOptions): Runner {
  const { server, slots, logger, bounds = readBounds({}) } = options;
  const { dir, id: runner_id, release } = takeRunnerFolder(options.dir);
  const stopping = new AbortController();
  const deadline = new AbortController();
  setMaxListeners(0, stopping.signal, deadline.signal);
  let hellos = 0;
  let busyAt = Date.now();
  let problem: string | null | undefined;
  const sizes = createSizes();
  const evictor = createEvictor({ dir, bounds, sizes, logger, stopping: stopping.signal });
  const driver = chooseDriver(options.sandbox);
  let hasOverlays: Promise<boolean> | undefined;
  const context: RunnerContext = {
    ...options,
    serverUrl: options.serverUrl.replace(/\/+$/, ""),
    dir,
    hidden: [options.dir, ...(options.hidden ?? [])],
    driver,
    hasOverlays: () => (hasOverlays ??= supportsOverlays(driver, join(dir, "scratch"))),
    testedImages: new Set(),
    memoryBytes: options.memoryBytes,
    bounds,
    sizes,
    evictor,
    diskWatch: createDiskWatch(dir, bounds.reserveBytes, evictor.tidy),
    isolatedRuns: new Set(),
    repeat: createRepeat(() => hellos, deadline.signal),
    mutex: createMutex(),
  };
  const runs = new Set<Promise<void>>();
  const places = createSlots(slots, bounds.waitingSandboxes ?? slots, (isFreed) =>
    isFreed ? notify() : isAvailable(),
  );
  const evictions = new Map<string, Promise<void>>();
  /** By project: the snapshots of earlier generations have been dealt with. */
  const generations = new Map<string, number>();

  let wasAvailable = false;
  function isAvailable(): boolean {
    const available = hellos > 0 && problem === null && places.hasFree() && !stopping.signal.aborted;
    if (available !== wasAvailable) options.onAvailable?.(available);
    wasAvailable = available;
    return available;
  }

  async function claimWhileFree(): Promise<void> {
    while (isAvailable()) {
      const claim: Claim = { runner_id, claim_key: randomUUID() };
      const assignment = await context.repeat(() => server.claim(claim), stopping.signal);
      if (!assignment) return;
      const slot = places.take({
        team: teamOf(assignment.project),
        isPreview: assignment.kind === "preview",
      });
      const onEnd = options.onRun?.(assignment);
      const run = executeRun(context, assignment, slot, stopping.signal).then((outcome) => {
        onEnd?.(outcome);
        if (outcome?.kind === "failed" && outcome.cause === "no_sandbox") problem = outcome.detail;
        runs.delete(run);
        busyAt = Date.now();
        slot.release();
      });
      runs.add(run);
    }
  }

  let isNotified = false;
  function notify(): void {
    if (isNotified) return;
    isNotified = true;
    void context.mutex("claims", async () => {
      isNotified = false;
      await claimWhileFree().catch((err) => logger.warn({ err }, "Could not claim a run"));
    });
  }

  async function sayHello(): Promise<void> {
    const worktrees = await listWorktrees(dir);
    const task_ids = [...worktrees.keys()].slice(0, 10_000);
    const answer = await server.hello({
      runner_id,
      name: hostname(),
      slots,
      sandbox_problem: problem ?? null,
      task_ids,
      project_ids: (await listProjects(dir)).slice(0, 10_000),
      snapshot_project_ids: (await listSnapshotProjects(dir)).slice(0, 10_000),
    });
    if (hellos++ === 0) logger.info({ runner_id, slots }, "Connected to the server");
    if (isAvailable() && answer.has_queued_runs) notify();
    for (const id of answer.finished_task_ids) {
      const folder = worktrees.get(id);
      if (folder && !problem) evict(id, "a finished task's worktree", () => evictWorktree(context, folder));
    }
    for (const id of answer.deleted_project_ids) evict(id, "a deleted project", () => eraseProject(dir, id));
    for (const [id, generation] of Object.entries(answer.snapshot_generations)) {
      if (generations.get(id) === generation) continue;
      evict(id, "discarded snapshots", async () => {
        // One that is still being built may be of the old generation, and is looked at again.
        const areAllBuilt = (await listSnapshots(dir, id)).every(isSealed);
        await discardBefore(dir, id, generation);
        if (areAllBuilt) generations.set(id, generation);
      });
    }
  }

  function evict(id: string, what: string, remove: () => Promise<void>): void {
    if (evictions.has(id) || stopping.signal.aborted) return;
    const eviction = remove()
      .catch((err) => logger.warn({ err, id }, `Could not remove ${what}`))
      .finally(() => {
        evictions.delete(id);
        evictor.tidy();
      });
    evictions.set(id, eviction);
  }

  async function keepSayingHello(): Promise<void> {
    let lastFailure: string | null = null;
    let testedAt = 0;
    while (!stopping.signal.aborted) {
      if (problem !== null && Date.now() - testedAt >= HELLO_EVERY_MS / 2) {
        const { memoryBytes, cpus } = context;
        const warn = (text: string) => logger.warn(text);
        const found = await findSandboxProblem({ driver, memoryBytes, cpus, warn });
        if (found && found !== problem) logger.error(found);
        if (!found && problem) logger.info("The sandbox works now");
        [problem, testedAt] = [found, Date.now()];
      }
      const error = await sayHello().then(
        () => null,
        (thrown: unknown) => thrown,
      );
      const failure = error === null ? null : messageOf(error);
      if (failure && failure !== lastFailure) {
        if (isLazyError(error, "wrong_version")) logger.error(failure);
        else
          logger[hellos > 0 ? "warn" : "info"](
            { cause: failure },
            `Waiting for the server at ${context.serverUrl}`,
          );
      }
      lastFailure = failure;
      if (runs.size || problem !== null) busyAt = Date.now();
      const everyMs = helloInterval({ hasQueue: options.hasQueue ?? false, idleMs: Date.now() - busyAt });
      await pause(failure ? HELLO_RETRY_MS * (hellos > 0 ? 4 : 1) : everyMs, stopping.signal);
    }
  }
  const sayingHello = keepSayingHello();
  evictor.tidy();

  async function stop(fault?: unknown): Promise<void> {
    const outcome: Outcome = fault
      ? {
          kind: "crashed",
          detail: `The worker that ran this turn met an unexpected error: ${messageOf(fault)}`,
        }
      : { kind: "handed_back" };
    stopping.abort(outcome);
    const finishing = context.mutex("claims", () =>
      Promise.all([sayingHello, evictor.idle(), ...runs, ...evictions.values()]),
    );
    await Promise.race([finishing, pause(STOP_MS, deadline.signal)]);
    deadline.abort();
    release();
  }
  let stopped: Promise<void> | undefined;
  return { notify, stop: (fault) => (stopped ??= stop(fault)) };
}
