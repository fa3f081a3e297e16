import { CHECK_NEVER_RAN, targetRestless } from "@lazy/core/accept/origin-reasons";
import type { Reason } from "@lazy/core/errors";
import type { Accept, Check } from "@lazy/db/client";
import type { Engine } from "../engine";
import { readCapacity } from "../install/runners-online";
import { topics } from "../topics";
import { type Change, transact } from "../transact";

const MOST_CHECKS = 5;
const NO_RUNNER_MS = 5 * 60_000;

/** Ends those still to run, whose merge can no longer land. Their runners find their leases gone. */
export async function dropChecks({ tx }: Change, acceptId: string): Promise<void> {
  const where = { acceptId, state: { not: "ended" as const } };
  for (const { id } of await tx.check.findMany({ where, select: { id: true } })) {
    // No tree has this name, so the check stands for no merge.
    await tx.check.update({ where: { id }, data: { state: "ended", tree: id } });
    await tx.outbox.deleteMany({ where: { subjectId: id } });
  }
}

/** Queues a check of this merge unless there is one, and says how it stands. A reason means that none can be had. */
export async function ensureCheck(
  engine: Engine,
  accept: Accept,
  merge: Pick<Check, "tree" | "commit" | "onto">,
): Promise<"passed" | "failed" | "running" | Reason> {
  const checks = await engine.db.check.findMany({ where: { acceptId: accept.id } });
  const check = checks.find(({ tree }) => tree === merge.tree);
  if (check?.state === "ended") return check.failure === null ? "passed" : "failed";
  if (check) {
    const hasWaited = engine.now().getTime() - check.createdAt.getTime() > NO_RUNNER_MS;
    return check.state === "queued" && hasWaited && (await readCapacity(engine)).kind !== "ready"
      ? CHECK_NEVER_RAN
      : "running";
  }
  if (checks.length >= MOST_CHECKS) return targetRestless(accept.target);
  await transact(engine, async (change) => {
    await dropChecks(change, accept.id);
    const { id } = await change.tx.check.create({
      data: { acceptId: accept.id, ...merge, createdAt: change.now },
    });
    await change.owe("run.ring", id);
    change.signal(topics.task(accept.taskId));
  });
  return "running";
}
