import { isLazyError } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { Claim, Lease } from "@lazy/core/runner/protocol";
import { renewedUntil } from "@lazy/core/turns/leases";
import { Prisma } from "@lazy/db/client";
import { SYSTEM } from "../access/by";
import type { Engine } from "../engine";
import { signalTask } from "../tasks/change-task";
import { transact } from "../transact";
import { endTurn } from "../turns/end-turn";
import { claimCheck } from "./check-runs";
import { lockRun, underLease } from "./lease";
import { writeAssignment } from "./write-assignment";

/** Leases the next run to this runner: the oldest of the team that has the fewest running, or was served longest ago. */
export async function claimRun(engine: Engine, claim: Claim): Promise<Assignment | null> {
  for (;;) {
    const earlier = await leaseOfEarlierTry(engine, claim);
    const check = !earlier && (await claimCheck(engine, claim.claim_key));
    if (check) return check;
    const lease = earlier ?? (await leaseNextRun(engine, claim));
    if (!lease) return null;
    try {
      return await writeAssignment(engine, lease);
    } catch (error) {
      if (!isLazyError(error)) throw error;
      if (error.code === "stale_lease") continue;
      // Such as a key that was removed while the run was queued.
      await underLease(engine, lease, async (change, { task, run }) => {
        await change.tx.run.update({ where: { id: run.id }, data: { claimKey: null }, select: { id: true } });
        await endTurn(change, task, run, { ending: "failed", problem: error.message, by: SYSTEM });
      });
    }
  }
}

async function leaseOfEarlierTry({ db }: Engine, claim: Claim): Promise<Lease | null> {
  const run = await db.run.findUnique({ where: { claimKey: claim.claim_key }, omit: { step: true } });
  if (run?.state === "leased") return { run_id: run.id, attempt: run.attempt };
  if (run) await db.run.updateMany({ where: { claimKey: claim.claim_key }, data: { claimKey: null } });
  return null;
}

/** A run that waits on others holds no slot. If it counted, a driver could keep its own children out. */
const holdsSlot = (now: Date) => Prisma.sql`state = 'leased' AND coalesce("waitingUntil" <= ${now}, true)`;

async function leaseNextRun(engine: Engine, claim: Claim): Promise<Lease | null> {
  const { teamTurns } = engine.env;
  for (;;) {
    const [next] = await engine.db.$queryRaw<{ id: string }[]>`
      SELECT queued.id FROM "Run" queued
      JOIN "Team" team ON team.id = queued."teamId"
      LEFT JOIN (SELECT "teamId", count(*) AS runs FROM "Run" WHERE ${holdsSlot(engine.now())} GROUP BY 1) running USING ("teamId")
      WHERE queued.state = 'queued' AND coalesce(queued."notBefore" <= ${engine.now()}, true)
        AND coalesce(running.runs < ${teamTurns}::int, true)
      ORDER BY coalesce(running.runs, 0), team."servedAt" NULLS FIRST, queued."createdAt"
      LIMIT 1`;
    if (!next) return null;

    const lease = await transact(engine, async (change) => {
      const { tx, now } = change;
      const held = await lockRun(change, next.id);
      if (held?.run.state !== "queued" || (held.run.notBefore ?? now) > now) return null;
      const { teamId } = held.run;
      // Also the lock under which the team's turns are counted.
      await tx.$executeRaw`UPDATE "Team" SET "servedAt" = clock_timestamp() WHERE id = ${teamId}::uuid`;
      if (teamTurns) {
        const running =
          await tx.$executeRaw`SELECT 1 FROM "Run" WHERE "teamId" = ${teamId}::uuid AND ${holdsSlot(now)}`;
        if (running >= teamTurns) return null;
      }
      const rescues = await tx.rescue.findMany({ where: { taskId: held.task.id, offered: false } });
      const { attempt } = await tx.run.update({
        where: { id: next.id },
        data: {
          state: "leased",
          attempt: { increment: 1 },
          runnerId: claim.runner_id,
          claimKey: claim.claim_key,
          leaseExpiresAt: renewedUntil(now, engine.env.leaseMs, null),
          rescuesGiven: rescues.map(({ commit }) => commit),
          eventsReceived: 0,
          saveSerial: 0,
          notBefore: null,
          ...(held.run.attempt === 0 && { turn: { update: { startedAt: now } } }),
        },
        select: { attempt: true },
      });
      await tx.outbox.deleteMany({ where: { subjectId: next.id } });
      signalTask(change, held.task);
      return { run_id: next.id, attempt };
    });
    if (lease) return lease;
  }
}
