import { isCluster } from "@lazy/core/clusters/children";
import {
  type ChildWork,
  resolveWalkthrough,
  type WalkthroughGroup,
  type WrittenGroup,
  walkthroughOfChildren,
} from "@lazy/core/evidence/walkthrough";
import { changedFiles, linesChangedBy } from "@lazy/git/diff";
import type { Engine } from "../kernel/engine";
import { repoOf } from "../kernel/places";
import { projectMask } from "../kernel/project-variables";
import type { Task } from "../kernel/task";
import { type LandedChild, landedChildren } from "./landed-children";

/** A child that landed several times is one entry, at the place of its first landing. */
async function workOf(engine: Engine, repo: string, landed: LandedChild[]): Promise<ChildWork[]> {
  const lastLanding = new Map(landed.map(({ child, at }) => [child.id, at]));
  const [changed, turns] = await Promise.all([
    linesChangedBy(
      repo,
      landed.map(({ commit }) => commit),
    ),
    engine.db.turn.findMany({
      where: { taskId: { in: [...lastLanding.keys()] }, kind: "work" },
      select: { taskId: true, queuedAt: true, finalNote: true, report: true },
      orderBy: { sequence: "asc" },
    }),
  ]);
  const words = new Map<string, string>();
  for (const { taskId, queuedAt, finalNote, report } of turns) {
    const said = finalNote || report;
    if (said && queuedAt <= (lastLanding.get(taskId) ?? queuedAt)) words.set(taskId, said);
  }
  const children = new Map<string, ChildWork>();
  for (const { child, commit } of landed) {
    const work = children.get(child.id) ?? { ...child, words: words.get(child.id) ?? "", lines: new Map() };
    for (const [path, count] of changed.get(commit) ?? [])
      work.lines.set(path, count + (work.lines.get(path) ?? 0));
    children.set(child.id, work);
  }
  return [...children.values()];
}

/**
 * The walkthrough of a task's diff as it is now: a cluster's accepted children, or else the groups that its
 * agent wrote. A task with neither costs no query and no git command.
 */
export async function taskWalkthrough(
  engine: Engine,
  task: Task,
  written = (task.branch?.walkthrough ?? []) as WrittenGroup[],
): Promise<{ groups: WalkthroughGroup[]; unmatched: string[] }> {
  const landed = isCluster(task) ? await landedChildren(engine.db, task) : [];
  if (!task.branch || landed.length + written.length === 0) return { groups: [], unmatched: [] };
  const repo = repoOf(engine, task.projectId);
  const [files, mask] = await Promise.all([
    changedFiles(repo, task.branch.base, task.branch.head),
    projectMask(engine, task.projectId),
  ]);
  if (landed.length === 0) return mask.deep(resolveWalkthrough(written, files));
  const children = (await workOf(engine, repo, landed)).map((work) => ({
    ...work,
    words: mask.text(work.words),
  }));
  return { groups: mask.deep(walkthroughOfChildren(children, files)), unmatched: [] };
}
