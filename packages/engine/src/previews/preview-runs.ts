import { isLazyError } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { CheckResult, heartbeatSchema } from "@lazy/core/runner/protocol";
import { renewedUntil } from "@lazy/core/turns/leases";
import type { Prisma } from "@lazy/db/client";
import { setRef } from "@lazy/git/refs";
import type { z } from "zod";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { staleLease } from "../runs/lease";
import { type InLine, takeShare } from "../runs/shares";
import { assignmentWithoutAgent } from "../runs/without-agent";
import { settingsOf } from "../settings/settings-of";
import { branchOf } from "../tasks/branch-of";
import { keepingRef, publishBranch } from "../tasks/task-refs";
import { topics } from "../topics";
import { type Change, transact } from "../transact";
import { waitUntil } from "../wait-until";
import { listenerAddress, TUNNEL_PATH, tunnelToken } from "./addresses";

// The runner's side of a preview. It changes nothing, so one that is lost is simply opened again.

export const LIVE = { state: { not: "ended" } } satisfies Prisma.PreviewWhereInput;

/** A forgotten tab may poll for ever. */
const LONGEST_LIFE_MS = 12 * 3_600_000;

/** Its runner learns of it from its heartbeat. */
export async function endPreviews(
  change: Change,
  where: Prisma.PreviewWhereInput,
  failure: string | null,
): Promise<void> {
  const data = { state: "ended", isUp: false, claimKey: null, failure } as const;
  for (const { id, taskId } of await change.tx.preview.updateManyAndReturn({
    where: { ...where, ...LIVE },
    data,
  })) {
    await change.tx.outbox.deleteMany({ where: { subjectId: id } });
    change.signal(topics.task(taskId));
  }
}

/** Does nothing if another runner was first. */
export async function leasePreview(engine: Engine, { id, teamId }: InLine, claimKey: string): Promise<void> {
  await transact(engine, async (change) => {
    const { tx, now, env } = change;
    const isQueued =
      await tx.$executeRaw`SELECT 1 FROM "Preview" WHERE id = ${id}::uuid AND state = 'queued' FOR NO KEY UPDATE`;
    if (!isQueued || !(await takeShare(change, teamId))) return;
    const data = { state: "leased", claimKey, leaseExpiresAt: renewedUntil(now, env.leaseMs, null) } as const;
    change.signal(topics.task((await tx.preview.update({ where: { id }, data })).taskId));
    await tx.outbox.deleteMany({ where: { subjectId: id } });
  });
}

/** The preview that this claim holds, if it holds one that can run. */
export async function assignPreview(engine: Engine, claimKey: string): Promise<Assignment | null> {
  const include = { task: { include: { project: { include: { team: true } } } } };
  const found = await engine.db.preview.findUnique({ where: { claimKey, state: "leased" }, include });
  if (!found) return null;
  const { id, commit, task } = found;
  const { name, target, head } = branchOf(task);
  const { services, start_services_cmd } = settingsOf(engine, task.project).serve;
  const ref = keepingRef(task.id, "passing", commit);
  try {
    await Promise.all([publishBranch(engine, task), setRef(repoOf(engine, task.projectId), ref, commit)]);
    return {
      ...(await assignmentWithoutAgent(engine, { run_id: id, attempt: 1 }, task)),
      branch: { name, head, floor: head, target, target_head: head },
      rescues: [{ ref, commit }],
      preview: {
        commit,
        command: start_services_cmd || null,
        ports: Object.values(services),
        tunnel_url: `${await listenerAddress(engine)}${TUNNEL_PATH}${id}`,
        tunnel_token: tunnelToken(engine, id),
      },
    };
  } catch (error) {
    if (!isLazyError(error)) throw error;
    await transact(engine, (change) => endPreviews(change, { id }, error.message));
    return null;
  }
}

export async function renewPreview(
  engine: Engine,
  { lease, wait_ms }: z.infer<typeof heartbeatSchema>,
): Promise<{ stop: boolean }> {
  const where = { id: lease.run_id, state: "leased" } as const;
  const data = { leaseExpiresAt: renewedUntil(engine.now(), engine.env.leaseMs, null) };
  const [preview] = await engine.db.preview.updateManyAndReturn({ where, data });
  if (!preview) throw staleLease();
  const stop = await waitUntil(engine, {
    topics: [topics.task(preview.taskId)],
    ms: wait_ms,
    read: async () => !(await engine.db.preview.count({ where })),
    isDone: (hasEnded) => hasEnded,
  });
  return { stop };
}

export function reportPreview(engine: Engine, { lease, outcome }: CheckResult): Promise<void> {
  const failure = "detail" in outcome ? outcome.detail : "Their worker stopped. Open them again.";
  return transact(engine, (change) => endPreviews(change, { id: lease.run_id }, failure));
}

/** Ends those that nobody uses, and those whose lease ran out before `cutOff`. */
export async function expirePreviews(engine: Engine, cutOff: Date | null): Promise<void> {
  const ago = (ms: number) => ({ lt: new Date(engine.now().getTime() - ms) });
  const where = {
    OR: [
      // Its set-up has time limits of its own, and whoever asked for it may look in only later.
      { usedAt: ago(engine.env.previewIdleMs), OR: [{ isUp: true }, { state: "queued" as const }] },
      { createdAt: ago(LONGEST_LIFE_MS) },
      ...(cutOff ? [{ leaseExpiresAt: { lt: cutOff } }] : []),
    ],
  };
  if (!(await engine.db.preview.count({ where: { ...where, ...LIVE } }))) return;
  const failure = "They were idle, or their worker stopped answering. Open them again.";
  await transact(engine, (change) => endPreviews(change, where, failure));
}
