import { LazyError } from "@lazy/core/errors";
import { hasLooseWork } from "@lazy/core/tasks/loose-work";
import { assertMay } from "@lazy/core/tasks/statuses";
import { Prisma, type Project } from "@lazy/db/client";
import { peoplesProtectedChanges } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { looseWorkOf } from "../../branches/loose-work";
import { measureBranch } from "../../branches/measure-branch";
import type { OpenOrigin } from "../../branches/origin/origin";
import { planSync } from "../../branches/plan-sync";
import { publishBranch } from "../../branches/task-refs";
import type { By } from "../../kernel/access/by";
import type { Owner } from "../../kernel/access/caller";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { readTask, type Task } from "../../kernel/task";
import { assertRunnable } from "../../lifecycle/agent-choice";
import { beginTurn } from "../../lifecycle/begin-turn";
import { changeTask } from "../../lifecycle/change-task";
import { keepReplaced, recordRebuild } from "./record-rebuild";

export type SyncOutcome = {
  /** What was merged cleanly. */
  merged: string[];
  /**
   * A conflict is resolved by `turn` or, in a self-sync, by the driver.
   * `is_last` says that nothing else is left to merge.
   */
  conflict: { from: string; theirs: string; paths: string[]; is_last: boolean } | null;
};

type Sync = {
  project: Project;
  task: Task;
  origin: OpenOrigin | null;
  owner: Owner;
  /** If false, only the origin's copy of the branch is merged. */
  withTarget: boolean;
  /** `tell` leaves the conflict to the driver whose turn is running. */
  onConflict: "turn" | "tell" | "refuse";
};

/** Does the git work, then writes it in the transaction that `inTransaction` opens on the locked task. */
export async function applySync<Done>(
  engine: Engine,
  sync: Sync,
  inTransaction: (write: (change: Change, task: Task, by: By) => Promise<SyncOutcome>) => Promise<Done>,
): Promise<Done> {
  const { project, task: seen, owner, onConflict } = sync;
  const plan = await planSync(engine, { ...sync, author: owner });
  const { range, merged, originHead, conflict, theirs, rebuild } = plan;
  if (conflict && onConflict === "refuse")
    throw new LazyError("wrong_status", `${seen.code} conflicts with ${conflict.from}. Sync it to go on.`);
  if (conflict && onConflict === "turn") {
    if (hasLooseWork(looseWorkOf(seen))) {
      throw new LazyError(
        "wrong_status",
        `${seen.code} conflicts with ${conflict.from}, and has uncommitted files that the merge would mix with. Have its agent commit or discard them, then sync again.`,
      );
    }
    await assertRunnable(engine, project, seen, owner);
  }
  const settings = settingsOf(engine, project);
  const adoptedTip = theirs?.head ?? branchOf(seen).adoptedTip;
  const measured = merged.length
    ? await measureBranch(engine, project.id, { ...range, adoptedTip }, settings)
    : null;
  const pushed = theirs && {
    adoptedTip: theirs.head,
    justified: { push: await peoplesProtectedChanges(engine, project.id, theirs, settings) },
  };
  if (rebuild) await keepReplaced(repoOf(engine, project.id), seen, rebuild);

  const planned = branchOf(seen);
  const done = await inTransaction(async (change, task, by) => {
    const { head, target, looseCommit } = branchOf(task);
    if (onConflict !== "tell") assertMay("sync", task);
    if (head !== planned.head || target !== planned.target || looseCommit !== planned.looseCommit)
      throw new LazyError("busy", `${task.code} has just changed. Sync it again.`);
    // Merging the target changes none of the work that a review saw.
    if (measured && originHead === planned.originHead)
      await change.tx.review.updateMany({
        where: { taskId: task.id, head },
        data: { head: range.head },
      });
    const moved = measured && {
      ...measured,
      floor: range.head,
      ...(originHead !== planned.originHead && { originHead }),
    };
    let synced = await changeTask(
      change,
      task,
      { kind: "synced", by },
      { branch: { ...moved, ...pushed, syncing: conflict ?? Prisma.DbNull } },
    );
    if (rebuild) {
      await recordRebuild(change, synced, head, rebuild);
      synced = await readTask(change.tx, task.id);
    }
    await change.enqueue("task.tidy", task.id);
    const begun =
      conflict && onConflict === "turn" ? await beginTurn(change, synced, { cause: "sync", by, owner }) : {};
    const told = conflict && {
      from: conflict.from,
      theirs: conflict.theirs,
      paths: conflict.paths,
      is_last: conflict.isTarget,
    };
    return { ...begun, merged, conflict: told };
  });
  await publishBranch(engine, seen);
  return done;
}
