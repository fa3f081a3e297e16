import { leaseRefs, parseLease } from "@lazy/core/runner/lease-refs";
import type { GitAccess } from "@lazy/git/http-backend";
import type { RunnerCaller } from "../access/caller";
import { assertWasGiven } from "../connectors/connector-work";
import type { Engine } from "../engine";
import { projectName } from "../projects/places";
import { leased, staleLease } from "../runs/lease";
import { taskRefPrefix } from "../tasks/task-refs";

/** A runner reads a project only while it holds a lease there, and writes only that lease's refs. */
export async function runnerAccess(
  engine: Engine,
  caller: RunnerCaller,
  leaseHeader: string,
  { name, pushes }: { name: string; pushes: boolean },
): Promise<{ projectId: string; access: GitAccess }> {
  const lease = parseLease(leaseHeader);
  if (!lease) throw staleLease();
  await assertWasGiven(engine, caller, lease);
  const select = {
    task: { select: { id: true, project: { select: { id: true, slug: true, team: true } } } },
  };
  // A lost lease may still push, for a rescue. A check or a preview never pushes.
  const where = pushes ? { id: lease.run_id, attempt: { gte: lease.attempt } } : leased(lease);
  const withoutAgent = async () =>
    (await engine.db.check.findUnique({ where: leased(lease), select: { accept: { select } } }))?.accept ??
    engine.db.preview.findUnique({ where: { id: lease.run_id, state: "leased" }, select });
  const run = (await engine.db.run.findUnique({ where, select })) ?? (pushes ? null : await withoutAgent());
  const project = run?.task.project;
  if (!project || projectName({ team: project.team, project }) !== name) throw staleLease();
  const own = Object.values(leaseRefs(lease));
  return {
    projectId: project.id,
    access: {
      alsoVisible: [taskRefPrefix(run.task.id), ...own],
      checkObjects: true,
      refusePush: (ref) => (own.includes(ref) ? null : "a runner pushes only to its lease's refs"),
    },
  };
}
