import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { AssignedProject, Checkout } from "@lazy/core/runner/checkout";
import type { Lease } from "@lazy/core/runner/lease";
import { formatLease } from "@lazy/core/runner/lease-refs";
import { makeSandboxFolder, removeSandboxFolder } from "@lazy/sandbox/folders";
import { type Mount, SANDBOX_HOME } from "@lazy/sandbox/sandbox";
import { WORKSPACE } from "../box";
import { mirrorPath } from "../git/mirror";
import type { Person } from "./git";

/** The version of `state.json`. */
const FORMAT = 2;

export const PACKAGE_CACHE = "/lazy/cache";

/** The folders that `install` may add to, with where a sandbox sees each. */
export const AREA_PATHS = { work: WORKSPACE, home: SANDBOX_HOME, cache: PACKAGE_CACHE };
export type Area = keyof typeof AREA_PATHS;
export const AREAS = Object.keys(AREA_PATHS) as Area[];

/** The part of an assignment that concerns git. It holds no secret. */
export type Job = Checkout & {
  lease: Lease;
  project: AssignedProject;
  /** Names the worktree's folder. */
  task: { id: string };
  /** Of the merges that Lazy makes in the worktree. */
  author: Person;
  /** It gets a package cache of its own: it trusts nothing that an agent could write, or may have filled the shared one. */
  isIsolated?: boolean;
  /** Its package cache is its own too, but comes from a snapshot and lasts as long as the worktree. */
  hasInstall?: boolean;
};

/** What a snapshot has put in a worktree. */
export type Laid = {
  key: string;
  /** The snapshot's own id. Null while it is half laid or half removed. */
  id: string | null;
  /** The areas in which it shows through an overlay. All else was copied. */
  overlaid: Area[];
  /** The topmost files and folders that are wholly the snapshot's. */
  roots: Record<Area, string[]>;
  /** Its files that the worktree does not get, because the task has its own. */
  shadowed: string[];
};

/** What `setup` left in a worktree that git does not ignore. */
export type Leftovers = {
  /** New files and folders. */
  added: string[];
  /** Files among them that the agent had changed when `setup` ran again. */
  touched: string[];
  /** Each tracked file that it changed, with the `mode id` that it left. */
  changed: [path: string, entry: string][];
  /** Each submodule that it changed, with the tree that it left. */
  submodules: [path: string, tree: string][];
};

/** What the runner remembers of a worktree. It lies beside the worktree, out of the agent's reach. */
export type WorktreeState = {
  /** The last run to use it. */
  job: Job;
  /** The saves that the worktree continues: the last one, and any whose answer never came. */
  continues: string[];
  /** The key of the last state that the server has, as a save or a rescue. */
  kept: string;
  /** No agent has run in it since all was saved. */
  clean: boolean;
  /** The digest of the saved conversation that the agent's home matches. */
  conversation: string | null;
  /** Tips of the agent's other branches that have been dealt with. */
  strays: string[];
  /** For each rescue of such tips, the tips that it holds. */
  rescued?: Record<string, string[]>;
  /** The digest of the inputs for which `setup` last succeeded. */
  setup: string | null;
  leftovers?: Leftovers;
  laid?: Laid | undefined;
  /** The files that git is told not to convert, by the prefix of their repository. */
  unconverted?: Record<string, string[]>;
  /** The entries of its stash that the server has. */
  stashed?: string[];
  /** A stamp of the origin's refs when they were last copied in. */
  refs?: string;
  /** The mirror's `pruneStamp` when this last had all its objects. */
  pruned?: string;
  /** It holds files that are too large to save. */
  hasOversized?: boolean;
  /** Its last turn was stopped for what it wrote to the disk. */
  filledDisk?: boolean;
  /** The worktree's own disk limit, if it was given more than the usual one; otherwise 0. */
  roomBytes?: number;
};

/** Whether the server has everything in the worktree that git does not ignore. */
export function isAllSaved(state: WorktreeState | null): boolean {
  return !state || (state.clean && !state.hasOversized);
}

export function saveKey({ head, loose }: { head: string; loose: { commit: string } | null }): string {
  return `${head}+${loose?.commit ?? ""}`;
}

export function worktreeFolder(dir: string, { project, task }: Pick<Job, "project" | "task">): string {
  return join(dir, "worktrees", project.id, task.id);
}

/** Each task's folder, by the task's id. */
export async function listWorktrees(dir: string): Promise<Map<string, string>> {
  const list = async (folder: string) =>
    (await readdir(folder).catch(() => []))
      .filter((name) => /^[0-9a-f-]{36}$/.test(name))
      .map((name) => join(folder, name));
  const tasks = await Promise.all((await list(join(dir, "worktrees"))).map(list));
  return new Map(tasks.flat().map((folder) => [basename(folder), folder]));
}

export const sharedCache = (dir: string, projectId: string): string => join(dir, "caches", projectId);

const cacheStampFile = (dir: string, projectId: string) => join(mirrorPath(dir, projectId), "lazy-cache");

/** Differs whenever the package cache may have lost what an earlier run put there. */
export async function cacheStamp(
  dir: string,
  { isIsolated, hasInstall, lease, project }: Job,
): Promise<string> {
  // That cache is emptied only when a snapshot is laid, which makes `setup` run again anyway.
  if (hasInstall) return "install";
  return isIsolated ? formatLease(lease) : readFile(cacheStampFile(dir, project.id), "utf8").catch(() => "");
}

/** Before the shared cache is removed. */
export function forgetCache(dir: string, projectId: string): Promise<void> {
  return writeFile(cacheStampFile(dir, projectId), randomUUID());
}

/** Removes a run's /tmp, and a private package cache that no snapshot filled. */
export async function removeScratch(folder: string, { hasInstall }: Job): Promise<void> {
  for (const name of hasInstall ? ["tmp"] : ["tmp", "cache"]) await removeSandboxFolder(join(folder, name));
}

/** Makes the task's own folders, with an empty /tmp, and the package cache that its project's tasks share. */
export async function makeFolders(dir: string, job: Job, { readOnly = false }): Promise<Mount[]> {
  const folder = worktreeFolder(dir, job);
  const cache = job.isIsolated ? join(folder, "cache") : sharedCache(dir, job.project.id);
  const mounts = [
    { source: join(folder, "work"), target: WORKSPACE, writable: !readOnly },
    { source: join(folder, "home"), target: SANDBOX_HOME, writable: true },
    { source: join(folder, "tmp"), target: "/tmp", writable: true },
    { source: cache, target: PACKAGE_CACHE, writable: true },
  ];
  await removeSandboxFolder(join(folder, "tmp"));
  for (const { source } of mounts) await makeSandboxFolder(source);
  return mounts;
}

/** Moves a worktree whose work cannot be read or sent to where nothing removes it. */
export async function setAside(dir: string, folder: string): Promise<string> {
  await mkdir(join(dir, "set-aside"), { recursive: true, mode: 0o700 });
  const name = join("set-aside", `${basename(folder)}-${Date.now()}`);
  await rename(folder, join(dir, name));
  return name;
}

/** A worktree that was set aside still borrows from its project's mirror. */
export async function hasSetAside(dir: string, projectId: string): Promise<boolean> {
  const names = await readdir(join(dir, "set-aside")).catch(() => []);
  const states = names.map((name) => readState(join(dir, "set-aside", name)).catch(() => null));
  return (await Promise.all(states)).some((state) => state?.job.project.id === projectId);
}

/** Null if the worktree was never finished, and so holds no work. */
export async function readState(folder: string): Promise<WorktreeState | null> {
  try {
    const { format, ...state } = JSON.parse(await readFile(join(folder, "state.json"), "utf8"));
    // A save by 0.1.0 left nested repositories out, so such a worktree may hold more than the server.
    return format === FORMAT ? state : { ...state, clean: false };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}

export async function writeState(folder: string, state: WorktreeState | null): Promise<void> {
  const path = join(folder, "state.json");
  if (!state) return rm(path, { force: true });
  await writeFile(`${path}.new`, JSON.stringify({ format: FORMAT, ...state }));
  await rename(`${path}.new`, path);
}
