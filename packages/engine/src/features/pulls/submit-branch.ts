import { targetGone } from "@lazy/core/accept/origin-reasons";
import { LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import { contains } from "@lazy/git/commits";
import { deleteRefs, listRefs, setRef } from "@lazy/git/refs";
import { isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { takenElsewhere } from "../../branches/neighbours";
import { refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
import { taskRef } from "../../branches/task-refs";
import { actOn, type Receipt } from "../../kernel/access/act";
import { audit } from "../../kernel/access/audit";
import type { Person } from "../../kernel/access/caller";
import type { TaskScope } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { readTask } from "../../kernel/task";
import { changeTask } from "../../lifecycle/change-task";
import { applySync } from "../sync/apply-sync";
import { completeIfMerged } from "./follow-submitted";
import { pushBranch } from "./push-branch";

/** Submit, where there is no forge: merges what people have pushed to the task's branch, and pushes it. */
export async function submitBranch(
  engine: Engine,
  caller: Person,
  scope: TaskScope,
  isCleared: boolean,
): Promise<Receipt> {
  const { code, id } = scope.task;
  const { project, origin } = await refreshProject(engine, scope.project);
  const repo = repoOf(engine, project.id);
  const settings = settingsOf(engine, project);
  // The refresh changes the target if the default branch has been renamed.
  const context = {
    engine,
    project,
    settings,
    task: { ...scope.task, target: (await readTask(engine.db, id)).target },
  };
  // Or the push would bring back a branch that was merged and deleted.
  if (await completeIfMerged(context, origin)) return { task_id: id };
  const { task: seen } = context;
  const { name, base, target } = branchOf(seen);
  const tip = await origin.fetch(target);
  if (!tip && !isAdopted(seen)) throw refusal(code, targetGone(target).message);
  if (
    !isAdopted(seen) &&
    origin.branches.includes(name) &&
    (await takenElsewhere(engine.db, project.id, [name])).length
  )
    throw refusal(
      code,
      `A task outside this project has the origin's branch ${name}. Accept this task instead, or create one with another code.`,
    );
  // After a move or a reopen, the branch would show others' work as the task's.
  const withTarget = !isAdopted(seen) && !(await contains(repo, tip ?? base, base));
  if (withTarget || (await unsyncedCopy(repo, origin, seen)))
    await applySync(
      engine,
      { project, task: seen, origin, owner: caller, withTarget, onConflict: "refuse" },
      (write) => actOn(engine, caller, scope, write),
    );
  const task = await readTask(engine.db, id);
  // A turn or an accept may have begun meanwhile.
  assertMay("submit", task);
  const { head, originHead: pushedHead } = branchOf(task);
  const push = await pushBranch(
    { engine, project, settings, task },
    { origin, host: "The origin", tip: tip ?? base, cleared: isCleared ? head : null, pushedHead },
  );
  if ("problem" in push)
    throw push.problem
      ? refusal(code, push.problem)
      : new LazyError("busy", `${code} or its branch has just changed. Submit it again.`);
  // What was submitted before a reopen has landed.
  if (!branchOf(task).submittedHead)
    await deleteRefs(repo, await listRefs(repo, [taskRef(id, "submitted", "")]));
  await setRef(repo, taskRef(id, "submitted", push.commit), push.commit);
  return actOn(engine, caller, scope, async (change, locked, by) => {
    if (isCleared) await audit(change, scope, by, "gate.overridden", `${code}: the secret, to submit it.`);
    await changeTask(change, locked, { kind: "submitted", by }, { branch: { submittedHead: push.commit } });
  });
}

function refusal(code: string, cause: string): LazyError {
  return new LazyError("not_acceptable", `${code} cannot be submitted. ${cause}`);
}
