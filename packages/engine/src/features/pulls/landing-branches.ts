import type { ScheduledTask } from "@lazy/core/schedules/views";
import type { Project, Transaction } from "@lazy/db/client";
import { neighboursOf } from "../../branches/neighbours";

/**
 * Those of `names` that the team's work lands on, each with what says so. Only an accept may put an agent's
 * commits there, since a push would pass by its gates.
 */
export async function landingBranches(
  db: Transaction,
  { id, teamId, defaultBranch }: Project,
  names: string[],
): Promise<Map<string, string>> {
  const ofTeam = (await neighboursOf(db, id)).filter((other) => other.teamId === teamId);
  const projectId = { in: [id, ...ofTeam.map((other) => other.id)] };
  const target = { in: names };
  const [schedules, tasks, accepts] = await Promise.all([
    db.schedule.findMany({ where: { projectId }, select: { name: true, task: true } }),
    db.task.findMany({
      where: { projectId, target, parentId: null, status: { not: "abandoned" } },
      select: { code: true, target: true },
      distinct: ["target"],
    }),
    db.accept.groupBy({ by: ["target"], where: { target, state: "landed", task: { projectId } } }),
  ]);
  // A later entry wins, so the reason that nobody can remove comes last.
  const all = new Map<string | null | undefined, string>();
  for (const { name, task } of schedules)
    all.set((task as ScheduledTask).parent, `the target of the schedule ${name}`);
  for (const task of tasks) all.set(task.target, `the target of the task ${task.code}`);
  for (const accept of accepts) all.set(accept.target, "a branch that tasks have landed on");
  all.set(defaultBranch, "the default branch");
  return new Map(names.flatMap((name) => (all.has(name) ? [[name, all.get(name) ?? ""]] : [])));
}
