import type { Project } from "@lazy/db/client";
import { mergeOver } from "@lazy/git/merge";
import { branchRef, resolveCommit } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { refreshIfReachable } from "../../branches/origin/refresh-project";
import { publishBranch } from "../../branches/task-refs";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";
import { type MergeToCheck, pinMerge } from "../../runs/queue-check";
import { checkSettings } from "../../runs/read-checks";
import { squashCommit } from "../accept/squash-commit";

/** With `conflicts`, the two do not merge, and `merge` is the task's work on its own base. */
export type Prepared = { project: Project; merge: MergeToCheck; conflicts: string[] };

/** Merges a task with its target as the origin has it now, without moving any branch. */
export async function prepareMerge(engine: Engine, seen: Project, task: Task): Promise<Prepared> {
  const { base, head, target } = branchOf(task);
  const { projectId, parentId } = task;
  const repo = repoOf(engine, projectId);
  const project = await refreshIfReachable(engine, seen, parentId ? [] : [target]);
  if (parentId) await publishBranch(engine, { id: parentId, projectId });
  const tip = (await resolveCommit(repo, branchRef(target))) ?? base;
  const merged = await mergeOver(repo, base, tip, head);
  const onto = merged.kind === "clean" ? tip : base;
  const { tree } = onto === tip ? merged : await mergeOver(repo, base, base, head);
  const owner = await engine.db.user.findUniqueOrThrow({ where: { id: task.ownerId } });
  const [commit, settings] = await Promise.all([
    squashCommit(engine, { ...task, owner, project }, { tree, onto }),
    checkSettings(engine, engine.db, projectId),
  ]);
  await pinMerge(engine, task, commit);
  const conflicts = merged.kind === "clean" ? [] : merged.paths;
  return { project, merge: { head, target, onto, tree, commit, settings }, conflicts };
}
