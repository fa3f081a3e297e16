import { refuseWholeAccount } from "@lazy/core/access/tokens";
import { LazyError } from "@lazy/core/errors";
import { VERSION } from "@lazy/core/version";
import type { Person } from "../../kernel/access/caller";
import { assertAllowed } from "../../kernel/access/token-limits";
import type { Engine } from "../../kernel/engine";
import { sendToQueue } from "../../kernel/outbox";
import { signOnProblem } from "../sign-on/sign-on-problem";
import { checkHealth } from "./check-health";
import { type QueueLoad, type RunnerLoad, readQueues, readRunners } from "./read-load";

const FAILED_JOBS_LISTED = 100;

export type FailedJob = {
  id: string;
  job: string;
  subject: string;
  /** The tries in a row that failed. */
  tries: number;
  problem: string;
  next_try_at: string;
};

export type InstallView = {
  version: string;
  problems: string[];
  sign_on_problem: string | null;
  queues: QueueLoad[];
  runners: RunnerLoad[];
  /** No job is ever given up, so these are the ones whose latest try failed. */
  failed_jobs: FailedJob[];
};

export function assertOperator({ isOperator, limits }: Person): void {
  assertAllowed(refuseWholeAccount(limits, "administer"));
  if (!isOperator)
    throw new LazyError("forbidden", "Only the operator of this install may see how it is running.");
}

export async function showInstall(engine: Engine, caller: Person): Promise<InstallView> {
  assertOperator(caller);
  const [{ problems }, sign_on_problem, queues, runners, failed] = await Promise.all([
    checkHealth(engine),
    signOnProblem(engine),
    readQueues(engine),
    readRunners(engine),
    engine.db.outbox.findMany({
      where: { problem: { not: null } },
      orderBy: [{ failures: "desc" }, { id: "asc" }],
      take: FAILED_JOBS_LISTED,
    }),
  ]);
  const failed_jobs = failed.map(({ id, job, subjectId, failures, problem, dueAt }) => ({
    id,
    job,
    subject: subjectId,
    tries: failures,
    problem: problem ?? "",
    next_try_at: dueAt.toISOString(),
  }));
  return { version: VERSION, problems, sign_on_problem, queues, runners, failed_jobs };
}

/** A job that has succeeded meanwhile is left alone. */
export async function retryJob(engine: Engine, caller: Person, { id }: { id: string }): Promise<void> {
  assertOperator(caller);
  const now = engine.now();
  const where = { id, problem: { not: null } };
  const data = { dueAt: now, enqueuedAt: now, tries: { increment: 1 } };
  for (const row of await engine.db.outbox.updateManyAndReturn({ where, data })) sendToQueue(engine, row);
}
