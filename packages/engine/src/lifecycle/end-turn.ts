import { looseFilesNotice } from "@lazy/core/accept/blockers";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import type { Cause } from "@lazy/core/turns/causes";
import type { TurnEnd } from "@lazy/core/turns/next-step";
import { mayWrite } from "@lazy/core/turns/next-step";
import { Prisma } from "@lazy/db/client";
import { branchOf, updateBranch } from "../branches/branch-of";
import { looseColumns, looseWorkOf } from "../branches/loose-work";
import { syncingOf } from "../branches/syncing";
import type { By } from "../kernel/access/by";
import type { Change } from "../kernel/change";
import { readSettings } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { topics } from "../kernel/topics";
import { transitionTask } from "./change-task";
import { react } from "./react";
import { rescueUnmerged } from "./rescues";
import { wakeFacts } from "./rest-task";
import { addNotice } from "./transcript";

/** Every turn ends here: its run's lease ends, the locked task comes to rest, and the reactions run. */
export async function endTurn(
  change: Change,
  locked: Task,
  run: { id: string; turnId: string },
  { ending, problem, haltedBy, by }: TurnEnd & { by: By },
): Promise<void> {
  const { tx, now } = change;
  const settled = await withoutUnfinishedSync(change, locked, run.turnId);
  const { head, loosePaths } = branchOf(settled);
  await tx.run.update({
    where: { id: run.id },
    data: { state: "ended", leaseExpiresAt: null, step: Prisma.DbNull, systemPrompt: null },
    select: { id: true },
  });
  const { headBefore, cause, ...turn } = await tx.turn.update({
    where: { id: run.turnId },
    data: { ending, problem, uncommitted: loosePaths, headAfter: head, endedAt: now },
    select: { taskId: true, sequence: true, kind: true, cause: true, headBefore: true },
  });
  await tx.outbox.deleteMany({ where: { subjectId: run.id } });
  change.signal(topics.run(run.id));
  const task = await rescueUnmerged(change, settled, turn);
  const loose = looseWorkOf(task);
  if (mayWrite(turn.kind) && hasLooseWork(loose))
    await addNotice(change, turn, looseFilesNotice(loose), "warning");

  const settings = await readSettings(change, task);
  const wake = await wakeFacts(change, task, settings);
  const rested = await transitionTask(
    change,
    task,
    { type: "turn_ended", turn: turn.kind, ending, committed: head !== headBefore, haltedBy, wake },
    { kind: "turn_ended", by },
    { branch: syncingOf(task) && { syncing: Prisma.DbNull } },
  );
  const ended = { turn: { ...turn, cause: cause as Cause, ending }, wasHalted: Boolean(haltedBy), settings };
  await react(change.reactions.turnEnded, change, rested, ended);
}

/**
 * A sync turn keeps all of its merge or none.
 * It began with no loose files, so any loose files are the merge's.
 */
async function withoutUnfinishedSync(change: Change, task: Task, turnId: string): Promise<Task> {
  const { syncing, looseCommit } = branchOf(task);
  if (!syncing || !looseCommit || !(await change.tx.turn.count({ where: { id: turnId, kind: "sync" } })))
    return task;
  return updateBranch(change, task, looseColumns(null));
}
