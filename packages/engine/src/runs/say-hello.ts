import type { Hello, HelloAnswer } from "@lazy/core/runner/protocol";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import type { Engine } from "../engine";

export async function sayHello(engine: Engine, input: Hello): Promise<HelloAnswer> {
  const { db } = engine;
  const seen = {
    name: input.name,
    slots: input.slots,
    sandboxProblem: input.sandbox_problem,
    lastSeenAt: engine.now(),
  };
  const [checks, queued, finished, deleted] = await Promise.all([
    db.check.findMany({
      where: { OR: [{ state: "queued" }, { state: "ended", id: { in: input.task_ids } }] },
      select: { id: true, state: true },
    }),
    db.run.findFirst({
      where: { state: "queued", OR: [{ notBefore: null }, { notBefore: { lte: seen.lastSeenAt } }] },
      select: { id: true },
    }),
    db.task.findMany({
      where: { id: { in: input.task_ids }, status: { in: FINISHED_STATUSES } },
      select: { id: true },
    }),
    db.deletedProject.findMany({ where: { id: { in: input.project_ids ?? [] } } }),
    db.runner.upsert({
      where: { id: input.runner_id },
      create: { id: input.runner_id, ...seen },
      update: seen,
    }),
  ]);
  const ended = checks.filter(({ state }) => state === "ended");
  return {
    has_queued_runs: queued !== null || checks.length > ended.length,
    finished_task_ids: [...finished, ...ended].map(({ id }) => id),
    deleted_project_ids: deleted.map(({ id }) => id),
  };
}
