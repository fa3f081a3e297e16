import type { Save } from "@lazy/core/runner/protocol";
import { mayWrite } from "@lazy/core/turns/next-step";
import { branchRef, deleteRefs, setRef, swapRef } from "@lazy/git/refs";
import { adoptHead, assertPushed } from "../branches/adopt-head";
import { type BranchEdits, branchOf, updateBranch } from "../branches/branch-of";
import { looseColumns } from "../branches/loose-work";
import { publishBranch, taskRef } from "../branches/task-refs";
import type { RunnerCaller } from "../kernel/access/caller";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { measurePieces, type StoredConversation, storePieces } from "../kernel/files/conversation-files";
import { sweepConversation } from "../kernel/files/sweep-conversation";
import { repoOf } from "../kernel/places";
import { settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { signalTask } from "../kernel/topics";
import { markHeard } from "../lifecycle/inputs";
import { handoverOf, readTurnRun, type TurnRun, underLease } from "./lease";
import { receiveWork } from "./receive-work";

/** Takes over a runner's commits, loose files and conversation, so that any runner can go on from them. */
export async function saveWork(engine: Engine, save: Save, caller?: RunnerCaller): Promise<void> {
  const { lease, worktree } = save;
  const { task: before, run, turn, project } = await readTurnRun(engine, lease);
  const repo = repoOf(engine, before.projectId);
  const seen = branchOf(before);
  const writes = mayWrite(turn.kind);
  if (writes && save.pack) await receiveWork(engine, caller, before.projectId, { ...save, pack: save.pack });
  else if (writes) await assertPushed(repo, worktree);
  const moved = writes ? await adoptHead(engine, before, worktree.head, settingsOf(engine, project)) : null;
  const loose = looseColumns(worktree.loose);
  const { looseCommit } = loose;
  const looseChanged = writes && looseCommit !== seen.looseCommit;
  const looseRef = (commit: string) => taskRef(before.id, "loose", commit);
  if (looseCommit && looseChanged) await setRef(repo, looseRef(looseCommit), looseCommit);
  // A reviewer's conversation is thrown away, and must not replace the author's.
  const sent = turn.kind !== "review" && save.serial > run.saveSerial && save.conversation;
  const conversation = sent ? { id: sent.id, ...(await storePieces(engine.env, before, sent)) } : null;

  const result = await underLease(engine, lease, async (change, held) => {
    const { task, run } = held;
    if (save.serial <= run.saveSerial) return "outdated";
    const branch = branchOf(task);
    if (branch.head !== seen.head || branch.looseCommit !== seen.looseCommit) return "raced";
    if (moved || looseChanged) {
      await updateBranch(change, task, { ...moved, ...(looseChanged && loose) });
      signalTask(change, task);
    }
    await saveConversation(change, held, save, conversation);
    return "saved";
  });
  if (result === "raced") return saveWork(engine, { ...save, pack: undefined }, caller);
  await Promise.all([
    result === "outdated" ? publishBranch(engine, before) : moved && publishMove(engine, before, moved),
    result === "saved" && looseChanged && seen.looseCommit && deleteRefs(repo, [looseRef(seen.looseCommit)]),
    conversation && sweepConversation(engine, before.id),
  ]);
}

/** The ref is nearly always where the row was, and then it can follow without another read of the row. */
async function publishMove(engine: Engine, before: Task, { head }: BranchEdits): Promise<void> {
  const { name, head: from } = branchOf(before);
  const repo = repoOf(engine, before.projectId);
  if (typeof head !== "string" || !(await swapRef(repo, branchRef(name), from, head)))
    await publishBranch(engine, before);
}

/** In one transaction with `markHeard`: an input counts as heard only once a saved conversation holds it. */
async function saveConversation(
  change: Change,
  held: TurnRun,
  save: Save,
  conversation: ({ id: string } & StoredConversation) | null,
): Promise<void> {
  const { tx } = change;
  const { task, run, turn, has } = held;
  const { taskId, harness } = turn;
  if (conversation) {
    const bytes = await measurePieces(change.env, task, conversation);
    const saved = { harness, sessionId: conversation.id, digest: conversation.digest, bytes };
    await tx.conversation.upsert({
      where: { taskId },
      create: { taskId, ...saved },
      update: saved,
      select: { taskId: true },
    });
  }
  const isHeard = save.heard_step === run.stepIndex && run.heardStep < run.stepIndex;
  await tx.run.update({
    where: { id: run.id },
    data: { saveSerial: save.serial, ...(isHeard && { heardStep: run.stepIndex }) },
    select: { id: true },
  });
  if (save.heard_notes) {
    await markHeard(change, taskId, handoverOf(held), save.heard_notes);
    signalTask(change, task);
  }
  if (!isHeard) return;
  if (has.unreadInputs) await markHeard(change, taskId, handoverOf(held));
  if (run.briefing && (task.briefedHarness !== harness || task.briefedDigest !== run.briefing))
    await tx.task.updateMany({
      where: { id: taskId },
      data: { briefedHarness: harness, briefedDigest: run.briefing },
    });
  signalTask(change, task);
}
