import type { Hello, HelloAnswer } from "@lazy/core/runner/protocol";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { RunnerCaller } from "../kernel/access/caller";
import type { Engine } from "../kernel/engine";
import { nextForConnector } from "./connector-work";
import { nextQueuedRun } from "./shares";

export async function sayHello(
  engine: Engine,
  { connector }: RunnerCaller,
  input: Hello,
): Promise<HelloAnswer> {
  const { db } = engine;
  const seen = { sandboxProblem: input.sandbox_problem, lastSeenAt: engine.now() };
  const worker = { ...seen, name: input.name, slots: input.slots };
  const held = { id: { in: input.task_ids } };
  const select = { id: true };
  const ofItsOwner = connector && { project: { team: { members: { some: { userId: connector.userId } } } } };
  const [next, deleted, discarded, finished] = await Promise.all([
    connector ? nextForConnector(engine, connector.id) : nextQueuedRun(engine),
    input.project_ids?.length ? db.deletedProject.findMany({ where: { id: { in: input.project_ids } } }) : [],
    input.snapshot_project_ids?.length
      ? db.project.findMany({
          where: {
            id: { in: input.snapshot_project_ids },
            snapshotGeneration: { gt: 0 },
            ...ofItsOwner?.project,
          },
          select: { id: true, snapshotGeneration: true },
        })
      : [],
    // The worktree of a run with no agent, and a reviewer's copy, go by the run's id.
    input.task_ids.length
      ? Promise.all([
          db.task.findMany({ where: { ...held, ...ofItsOwner, status: { in: FINISHED_STATUSES } }, select }),
          db.run.findMany({ where: { ...held, ...ofItsOwner, state: "ended" }, select }),
        ])
      : [],
    connector
      ? db.connector.update({ where: { id: connector.id }, data: seen })
      : db.runner.upsert({
          where: { id: input.runner_id },
          create: { id: input.runner_id, ...worker },
          update: worker,
        }),
  ]);
  return {
    has_queued_runs: next !== undefined,
    finished_task_ids: finished.flat().map(({ id }) => id),
    deleted_project_ids: deleted.map(({ id }) => id),
    snapshot_generations: Object.fromEntries(discarded.map((one) => [one.id, one.snapshotGeneration])),
  };
}
