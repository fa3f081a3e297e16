import type { Save } from "@lazy/core/runner/protocol";
import { deleteRefs, setRef } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { sha256 } from "../secrets";
import { signalTask } from "../tasks/change-task";
import { keepingRef, publishBranch } from "../tasks/task-refs";
import type { Change } from "../transact";
import { adoptHead, assertPushed } from "./adopt-head";
import { type Held, readHeld, underLease } from "./lease";

/** Takes over a runner's commits, loose files and conversation, so that any runner can go on from them. */
export async function saveWork(engine: Engine, save: Save): Promise<void> {
  const { lease, worktree } = save;
  const { task: before } = await readHeld(engine, lease);
  const repo = repoOf(engine, before.projectId);
  const looseCommit = worktree.loose?.commit ?? null;
  const looseChanged = looseCommit !== before.looseCommit;
  const looseRef = (commit: string) => keepingRef(before.id, "loose", commit);

  await assertPushed(repo, worktree);
  const moved = await adoptHead(repo, before, worktree.head);
  if (looseCommit && looseChanged) await setRef(repo, looseRef(looseCommit), looseCommit);

  const result = await underLease(engine, lease, async (change, held) => {
    const { task, run } = held;
    if (save.serial <= run.saveSerial) return "outdated";
    if (task.head !== before.head || task.looseCommit !== before.looseCommit) return "raced";
    await change.tx.run.update({
      where: { id: run.id },
      data: { saveSerial: save.serial },
      select: { id: true },
    });
    if (moved || looseChanged) {
      const loose = {
        looseCommit,
        looseCount: worktree.loose?.count ?? 0,
        loosePaths: worktree.loose?.paths ?? [],
      };
      await change.tx.task.update({
        where: { id: task.id },
        data: { ...moved, ...loose },
        select: { id: true },
      });
      signalTask(change, task);
    }
    await saveConversation(change, held, save);
    return "saved";
  });
  if (result === "raced") return saveWork(engine, save);
  if (moved || result === "outdated") await publishBranch(engine, before);
  if (result === "saved" && looseChanged && before.looseCommit)
    await deleteRefs(repo, [looseRef(before.looseCommit)]);
}

/** In one transaction with the marks of delivery: words count as delivered only once they are safe here. */
async function saveConversation({ tx, now }: Change, { task, run }: Held, save: Save): Promise<void> {
  const taskId = task.id;
  const { harness } = await tx.turn.findUniqueOrThrow({
    where: { id: run.turnId },
    select: { harness: true },
  });
  if (save.conversation) {
    const archive = Buffer.from(save.conversation.archive, "base64");
    const saved = { harness, sessionId: save.conversation.id, digest: sha256(archive), archive };
    await tx.conversation.upsert({
      where: { taskId },
      create: { taskId, ...saved },
      update: saved,
      select: { taskId: true },
    });
  }
  if (run.stepName !== "work" || save.heard_step !== run.stepIndex) return;
  await tx.feedback.updateMany({
    where: { taskId, turnId: { not: null }, deliveredAt: null },
    data: { deliveredAt: now },
  });
  await tx.rescue.updateMany({
    where: { taskId, commit: { in: run.rescuesGiven } },
    data: { offered: true },
  });
  if (task.briefedHarness !== harness) {
    await tx.task.update({ where: { id: taskId }, data: { briefedHarness: harness }, select: { id: true } });
  }
}
