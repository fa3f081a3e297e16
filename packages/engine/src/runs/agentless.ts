import type { AgentlessAssignment } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/lease";
import type { Outcome } from "@lazy/core/runner/protocol";
import type { TranscriptEvent } from "@lazy/core/turns/transcript";
import type { Prisma, Project, RunKind, Team } from "@lazy/db/client";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { topics } from "../kernel/topics";
import { notifyRunners } from "../lifecycle/notify-runners";
import { LIVE } from "./lease";

export type AgentlessKind = Exclude<RunKind, "turn">;

/** A check or a trial is given up after this long with no runner online. */
export const NO_RUNNER_MS = 5 * 60_000;

/** What is particular to one kind of run that has no agent. */
export type AgentlessRules = {
  /** Builds the assignment, and sets the refs that the runner will fetch. A `LazyError` fails the run. */
  assign(engine: Engine, lease: Lease, project: Project & { team: Team }): Promise<AgentlessAssignment>;
  /** Whether another runner gets the run if its own goes away. */
  isRetried: boolean;
  /** The failure that is shown if the runner stopped the run and gave no reason. */
  cutShort: string;
  /** Stores what the run has printed, if it keeps that. */
  onOutput?(change: Change, runId: string, events: TranscriptEvent[]): Promise<void>;
  /** Called when the run goes back to the queue. */
  onRetry?(change: Change, runId: string): Promise<void>;
  /** Called when the run ends, with or without a result. */
  onEnd?(change: Change, runId: string, outcome: Outcome): Promise<void>;
};

/** Gives the run's id, under which the caller stores what it is to do. */
export async function queueRun(
  change: Change,
  kind: AgentlessKind,
  { id: projectId, teamId }: Pick<Project, "id" | "teamId">,
  id?: string,
): Promise<string> {
  const run = await change.tx.run.create({
    data: { id, kind, teamId, projectId, createdAt: change.now },
    select: { id: true, teamId: true, isForConnector: true },
  });
  await notifyRunners(change, run);
  return run.id;
}

/** Ends the matching runs that are live, and returns their ids. Their runners learn of it from their heartbeats. */
export async function endRuns(
  { tx, signal }: Change,
  where: Prisma.RunWhereInput & { kind: AgentlessKind },
  failure: string | null,
): Promise<string[]> {
  const ended = await tx.run.updateManyAndReturn({
    where: { AND: [where, LIVE] },
    data: { state: "ended", claimKey: null, leaseExpiresAt: null, failure },
    select: { id: true },
  });
  const ids = ended.map(({ id }) => id);
  if (ids.length) await tx.outbox.deleteMany({ where: { subjectId: { in: ids } } });
  signal(...ids.map(topics.run));
  return ids;
}
