import { messageOf } from "@lazy/core/errors";
import { isAlive } from "@lazy/core/turns/leases";
import type { Engine } from "../engine";
import { readPulse } from "./pulse";
import { readCapacity } from "./runners-online";

/** Whether the install can run a task. Workers from before this process started prove nothing. */
export async function checkHealth(engine: Engine): Promise<{ ok: boolean; problems: string[] }> {
  const problems: string[] = [];
  try {
    const [capacity, control] = await Promise.all([
      readCapacity(engine, engine.startedAt),
      readPulse(engine, "control"),
    ]);
    if (capacity.kind !== "ready") problems.push(capacity.problem);
    if (!isAlive(control, engine.now()) || control.beatAt < engine.startedAt) {
      problems.push("No control worker is online. Start a worker, and check its log if one is running.");
    }
  } catch (error) {
    problems.push(databaseProblem(engine, error));
  }
  return { ok: problems.length === 0, problems };
}

/** What one process needs for itself. A missing worker is no reason to restart a web server. */
export function findDatabaseProblems(engine: Engine): Promise<string[]> {
  return readPulse(engine, "web").then(
    () => [],
    (error: unknown) => [databaseProblem(engine, error)],
  );
}

function databaseProblem(engine: Engine, error: unknown): string {
  engine.log.warn({ cause: messageOf(error) }, "The health check cannot read the database");
  return "The database does not answer. Check that PostgreSQL is running.";
}
