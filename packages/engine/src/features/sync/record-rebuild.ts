import { forcePushNote } from "@lazy/core/prompts/adoption-prompts";
import { setRefs } from "@lazy/git/refs";
import { branchOf } from "../../branches/branch-of";
import { followCopies } from "../../branches/copy-commit";
import type { Rebuild } from "../../branches/plan-rebuild";
import { taskRef } from "../../branches/task-refs";
import { SYSTEM } from "../../kernel/access/by";
import type { Change } from "../../kernel/change";
import type { Task } from "../../kernel/task";
import { addForgeNote, planForgeTurn } from "../../lifecycle/forge-inputs";
import { addInput } from "../../lifecycle/inputs";
import { addRescue } from "../../lifecycle/rescues";

/** Gives a ref to each commit that a rebuild takes off the branch, so that none is lost. */
export function keepReplaced(repo: string, task: Task, { conflicting }: Rebuild): Promise<void> {
  const { head } = branchOf(task);
  const refs: [string, string][] = [[taskRef(task.id, "replaced", head), head]];
  if (conflicting) refs.push([taskRef(task.id, "rescued", conflicting), conflicting]);
  return setRefs(repo, refs);
}

/** Tells the agent and people of a force-push. `before` is the head that the locked task had. */
export async function recordRebuild(
  change: Change,
  task: Task,
  before: string,
  { copies, conflicting }: Rebuild,
): Promise<void> {
  const taskId = task.id;
  const { originName, originHead, head } = branchOf(task);
  await followCopies(change, task.projectId, copies);
  const left = conflicting
    ? " Some of the agent's commits conflict, and it is asked to make them again."
    : "";
  const entry = `${originName} was force-pushed, so Lazy rebuilt the task's branch on it, from ${before.slice(0, 7)} to ${head.slice(0, 7)}.${left}`;
  await change.tx.journalEntry.create({ data: { taskId, ...SYSTEM, text: entry, createdAt: change.now } });
  const text = forcePushNote(originHead ?? head, conflicting && taskRef(taskId, "rescued", conflicting));
  // Like the note of a revert, it goes with the next turn of any cause, and starts none.
  if (!conflicting) return void (await addInput(change, SYSTEM, { taskId, kind: "revert", text }));
  await addRescue(change, { taskId, commit: conflicting });
  await addForgeNote(change, task, SYSTEM, { kind: "forge_comment", text });
  await planForgeTurn(change, task);
}
