import { recentSubjects } from "@lazy/git/history";
import { branchRef } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { projectMask } from "../../kernel/project-variables";
import type { Task } from "../../kernel/task";
import { ancestorsOf } from "../../lifecycle/family";

const SUBJECTS_SHOWN = 15;

/** Subjects for an agent to imitate, from the branch that its top-level task lands on. */
export async function subjectsToImitate(engine: Engine, task: Task): Promise<string[]> {
  const top = (await ancestorsOf(engine.db, task)).at(-1) ?? task;
  const [subjects, mask] = await Promise.all([
    recentSubjects(repoOf(engine, task.projectId), branchRef(branchOf(top).target), SUBJECTS_SHOWN),
    projectMask(engine, task.projectId),
  ]);
  return subjects.map(mask.text);
}
