import type { Lease } from "@lazy/core/runner/lease";
import { Prisma, type Run, type Transaction, type Turn } from "@lazy/db/client";
import { leased, staleLease } from "../kernel/access/turn-token";
import type { Change, ProjectSettings } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { PROJECT_SETTINGS } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { TASK_PARTS } from "../kernel/task";
import { transact } from "../kernel/transact";
import { type Handover, UNREAD } from "../lifecycle/inputs";
import { OPEN_QUESTION } from "../lifecycle/open-questions";

/** A turn's run, with all that a runner's call usually needs. One query reads it. */
export type TurnRun = {
  run: Run & { taskId: string; turnId: string };
  task: Task;
  turn: Turn;
  project: ProjectSettings;
  /** Most tasks have none of these, and then the queries for them are skipped. */
  has: { unreadInputs: boolean; openQuestions: boolean; attachments: boolean };
};

/** A run of any kind. Only a turn's has a task. */
export type AnyRun = TurnRun | { run: Run; task: null };

export const LIVE = { state: { not: "ended" } } satisfies Prisma.RunWhereInput;

const RUN_PARTS = {
  turn: true,
  project: { select: PROJECT_SETTINGS },
  task: {
    include: {
      ...TASK_PARTS,
      inputs: { where: UNREAD, select: { id: true }, take: 1 },
      attachments: { select: { id: true }, take: 1 },
      raisedItems: { where: OPEN_QUESTION, select: { id: true }, take: 1 },
    },
  },
} satisfies Prisma.RunInclude;

/** Without a lock: for the git work that comes before a transaction. Null if there is no such run. */
export async function readRun(db: Transaction, where: Prisma.RunWhereUniqueInput): Promise<AnyRun | null> {
  const found = await db.run.findUnique({ where, include: RUN_PARTS });
  if (!found) return null;
  const { task: withMore, turn, project, ...run } = found;
  if (!withMore || !turn) return { run, task: null };
  const { inputs, raisedItems, attachments, ...task } = withMore;
  const has = {
    unreadInputs: inputs.length > 0,
    openQuestions: raisedItems.length > 0,
    attachments: attachments.length > 0,
  };
  return { run: { ...run, taskId: task.id, turnId: turn.id }, task, turn, project, has };
}

/** The same for the holder of a turn's lease. Anyone else is refused. */
export async function readTurnRun(engine: Engine, lease: Lease): Promise<TurnRun> {
  const held = await readRun(engine.db, leased(lease));
  if (!held?.task) throw staleLease();
  return held;
}

/** Locks a turn's task, or any other run's own row, and then reads the run. Null if there is no such run. */
export async function lockRun({ tx, locked, projects }: Change, id: string): Promise<AnyRun | null> {
  const isTurn = await tx.$executeRaw(lockTaskOfRun(id));
  if (!isTurn) await tx.$executeRaw`SELECT 1 FROM "Run" WHERE id = ${id}::uuid FOR NO KEY UPDATE`;
  const held = await readRun(tx, { id });
  if (held?.task) {
    locked.add(held.task.id);
    projects.set(held.run.projectId, held.project);
  }
  return held;
}

/** Selects and locks a run's task, if it has one. Whatever locks both takes the task first. */
export function lockTaskOfRun(id: string): Prisma.Sql {
  return Prisma.sql`
    SELECT id, "parentId" FROM "Task" WHERE id = (SELECT "taskId" FROM "Run" WHERE id = ${id}::uuid) FOR NO KEY UPDATE`;
}

/** The step that is under way. */
export function handoverOf({ turn, run }: TurnRun): Handover {
  return { handedInTurn: turn.sequence, handedInAttempt: run.attempt, handedInStep: run.stepIndex };
}

export function holds(lease: Lease, { state, attempt }: Run): boolean {
  return state === "leased" && attempt === lease.attempt;
}

export async function lockLeased(change: Change, lease: Lease): Promise<AnyRun> {
  const held = await lockRun(change, lease.run_id);
  if (!held || !holds(lease, held.run)) throw staleLease();
  return held;
}

/** The same, for a call that only a turn makes. */
async function lockTurnRun(change: Change, lease: Lease): Promise<TurnRun> {
  const held = await lockLeased(change, lease);
  if (!held.task) throw staleLease();
  return held;
}

/** A transaction that only the current holder of a turn's lease gets. */
export function underLease<T>(
  engine: Engine,
  lease: Lease,
  write: (change: Change, held: TurnRun) => Promise<T>,
): Promise<T> {
  return transact(engine, async (change) => write(change, await lockTurnRun(change, lease)));
}
