import { type ChildFlags, type DiffFlag, type Flag, mergeFlags } from "@lazy/core/evidence/flags";
import type { Settings } from "@lazy/core/settings/schema";
import type { Branch } from "@lazy/db/client";
import { resolveCommit } from "@lazy/git/refs";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { projectMask } from "../kernel/project-variables";
import { readTask, type Task } from "../kernel/task";
import { landedChildren } from "./landed-children";
import { measureBranch } from "./measure-branch";
import { flagsKey } from "./measure-flags";

/** The flags as the row has them. `remeasure` keeps those of a parked task current. */
export function storedFlags(branch: Pick<Branch, "flags" | "childFlags"> | null): Flag[] {
  return branch ? mergeFlags(branch.flags as DiffFlag[], (branch.childFlags ?? []) as ChildFlags[]) : [];
}

export function hasCurrentFlags(branch: Branch, settings: Settings): boolean {
  return (
    branch.childFlags !== null && (branch.base === branch.head || branch.flagsKey === flagsKey(settings))
  );
}

/** A task's flags, with those of its accepted subtasks. Reads git only if the row is out of date. */
export async function taskFlags(engine: Engine, task: Task, settings: Settings): Promise<Flag[]> {
  const { branch } = task;
  const flags =
    !branch || hasCurrentFlags(branch, settings)
      ? storedFlags(branch)
      : mergeFlags(
          (await measureBranch(engine, task.projectId, branch, settings)).flags,
          await childFlagsOf(engine, task, settings),
        );
  // A value may have become a secret since the flags were stored.
  return flags.length ? (await projectMask(engine, task.projectId)).deep(flags) : flags;
}

/** For subtasks that landed before flags existed, they are computed from each one's commit. */
export async function childFlagsOf(engine: Engine, task: Task, settings: Settings): Promise<ChildFlags[]> {
  if (task.branch?.childFlags) return task.branch.childFlags as ChildFlags[];
  const found: ChildFlags[] = [];
  for (const { accept, commit, child } of await landedChildren(engine.db, task)) {
    const base = await resolveCommit(repoOf(engine, task.projectId), `${commit}^`);
    if (!base) continue;
    const { flags } = await measureBranch(
      engine,
      task.projectId,
      { base, formerBases: [], head: commit },
      settings,
    );
    if (flags.length) found.push({ accept, child: child.code, flags });
  }
  return found;
}

/** What a parent stores once these accepts have landed in it. */
export async function withChildFlags(
  engine: Engine,
  parent: Task,
  accepts: { id: string; taskId: string }[],
  settings: Settings,
): Promise<ChildFlags[]> {
  const all = [...(await childFlagsOf(engine, parent, settings))];
  for (const { id, taskId } of accepts) {
    const child = await readTask(engine.db, taskId);
    const flags = (await taskFlags(engine, child, settings)).map(({ children: _, ...flag }) => flag);
    if (flags.length) all.push({ accept: id, child: child.code, flags });
  }
  return all;
}
