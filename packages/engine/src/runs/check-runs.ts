import { setTimeout } from "node:timers/promises";
import { isLazyError } from "@lazy/core/errors";
import type { Assignment } from "@lazy/core/runner/assignment";
import type { CheckResult, heartbeatSchema, Outcome } from "@lazy/core/runner/protocol";
import { renewedUntil } from "@lazy/core/turns/leases";
import { setRef } from "@lazy/git/refs";
import type { z } from "zod";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { settingsOf } from "../settings/settings-of";
import { keepingRef } from "../tasks/task-refs";
import { topics } from "../topics";
import { transact } from "../transact";
import { leased, staleLease } from "./lease";
import { type InLine, takeShare } from "./shares";
import { assignmentWithoutAgent } from "./without-agent";

// The runner's side of `accept_check`. A check changes nothing, so a lost one is simply run again.

const MOST_MISHAPS = 3;

/** Does nothing if another runner was first. */
export async function leaseCheck(engine: Engine, { id, teamId }: InLine, claimKey: string): Promise<void> {
  await transact(engine, async (change) => {
    const { tx, now, env } = change;
    const isQueued =
      await tx.$executeRaw`SELECT 1 FROM "Check" WHERE id = ${id}::uuid AND state = 'queued' FOR NO KEY UPDATE`;
    if (!isQueued || !(await takeShare(change, teamId))) return;
    const leaseExpiresAt = renewedUntil(now, env.leaseMs, null);
    await tx.check.update({
      where: { id },
      data: { state: "leased", attempt: { increment: 1 }, claimKey, leaseExpiresAt },
    });
    await tx.outbox.deleteMany({ where: { subjectId: id } });
  });
}

/** The check that this claim holds, if it holds one that can run. */
export async function assignCheck(engine: Engine, claimKey: string): Promise<Assignment | null> {
  const include = { accept: { include: { task: { include: { project: { include: { team: true } } } } } } };
  const found = await engine.db.check.findFirst({ where: { claimKey, state: "leased" }, include });
  if (!found) return null;
  const { id, attempt, commit, onto, accept } = found;
  const { task, target } = accept;
  const { project } = task;
  const settings = settingsOf(engine, project);
  const lease = { run_id: id, attempt };
  const shared = await assignmentWithoutAgent(engine, lease, task).catch(async (error: unknown) => {
    if (!isLazyError(error)) throw error;
    await reportCheck(engine, {
      lease,
      outcome: { kind: "failed", cause: "environment", detail: error.message },
    });
  });
  if (!shared) return null;
  const ref = keepingRef(task.id, "passing", commit);
  await setRef(repoOf(engine, project.id), ref, commit);
  const { accept_check = "", accept_check_timeout } = settings.automation;
  return {
    ...shared,
    branch: { name: target, head: onto, floor: onto, target, target_head: onto },
    rescues: [{ ref, commit }],
    check: { commit, hook: { command: accept_check, timeout_s: accept_check_timeout } },
  };
}

export async function renewCheck(
  engine: Engine,
  { lease, wait_ms }: z.infer<typeof heartbeatSchema>,
): Promise<{ stop: boolean }> {
  const data = { leaseExpiresAt: renewedUntil(engine.now(), engine.env.leaseMs, null) };
  if (!(await engine.db.check.updateMany({ where: leased(lease), data })).count) throw staleLease();
  await setTimeout(wait_ms);
  return { stop: false };
}

export async function reportCheck(engine: Engine, { lease, outcome }: CheckResult): Promise<void> {
  await transact(engine, async (change) => {
    const check = await change.tx.check.findUnique({ where: leased(lease), include: { accept: true } });
    if (!check) return;
    const mishaps = check.mishaps + Number(outcome.kind !== "handed_back");
    const isOver = outcome.kind === "completed" || outcome.kind === "failed" || mishaps >= MOST_MISHAPS;
    const failure =
      outcome.kind === "completed" ? null : "detail" in outcome ? outcome.detail : "It was cut short.";
    const data = isOver ? { state: "ended" as const, failure } : { state: "queued" as const, mishaps };
    if (
      !(await change.tx.check.updateMany({ where: leased(lease), data: { ...data, claimKey: null } })).count
    )
      return;
    await (isOver ? change.owe("accept.land", check.acceptId) : change.owe("run.ring", check.id));
    change.signal(topics.task(check.accept.taskId));
  });
}

export async function expireChecks(engine: Engine, cutOff: Date | null): Promise<void> {
  const silent = cutOff
    ? await engine.db.check.findMany({ where: { state: "leased", leaseExpiresAt: { lt: cutOff } } })
    : [];
  const outcome: Outcome = { kind: "crashed", detail: "Its runner stopped answering." };
  for (const { id, attempt } of silent)
    await reportCheck(engine, { lease: { run_id: id, attempt }, outcome });
}
