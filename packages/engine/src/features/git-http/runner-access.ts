import { ORIGIN_BRANCHES } from "@lazy/core/runner/checkout";
import { formatLease, leaseRefs, parseLease } from "@lazy/core/runner/lease-refs";
import type { GitAccess } from "@lazy/git/http-backend";
import { resolveCommit } from "@lazy/git/refs";
import { taskRefPrefix } from "../../branches/task-refs";
import type { RunnerCaller } from "../../kernel/access/caller";
import { leased, staleLease } from "../../kernel/access/turn-token";
import type { Engine } from "../../kernel/engine";
import { projectName, repoOf } from "../../kernel/places";
import { assertWasGiven } from "../../runs/connector-work";
import { roomFor, trackLooseCommit } from "../../runs/receive-work";

/** A runner reads a project only while it holds a lease there, and writes only that lease's refs. */
export async function runnerAccess(
  engine: Engine,
  caller: RunnerCaller,
  leaseHeader: string,
  { name, pushes }: { name: string; pushes: boolean },
): Promise<{ projectId: string; lease: string; access: GitAccess }> {
  const lease = parseLease(leaseHeader);
  if (!lease) throw staleLease();
  await assertWasGiven(engine, caller, lease);
  const ofTask = { select: { taskId: true } };
  const run = await engine.db.run.findUnique({
    // A lost lease may still push, for a rescue. A run with no agent never pushes.
    where: pushes ? { id: lease.run_id, kind: "turn", attempt: { gte: lease.attempt } } : leased(lease),
    select: {
      taskId: true,
      check: ofTask,
      preview: ofTask,
      project: { select: { id: true, slug: true, team: true } },
    },
  });
  const project = run?.project;
  if (!project || projectName({ team: project.team, project }) !== name) throw staleLease();
  const { taskId } = run.check ?? run.preview ?? run;
  const own = Object.values(leaseRefs(lease));
  return {
    projectId: project.id,
    lease: formatLease(lease),
    access: {
      alsoVisible: [ORIGIN_BRANCHES, ...(taskId ? [taskRefPrefix(taskId)] : []), ...own],
      checkObjects: true,
      holdsObjects: true,
      roomBytes: pushes ? await roomFor(engine, caller, project.id) : Infinity,
      refusePush: (ref) => (own.includes(ref) ? null : "a runner pushes only to its lease's refs"),
      async afterPush() {
        const loose = await resolveCommit(repoOf(engine, project.id), leaseRefs(lease).loose);
        if (loose) await trackLooseCommit(engine, project.id, loose);
      },
    },
  };
}
