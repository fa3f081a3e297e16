import { LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import { branchOf } from "../../branches/branch-of";
import { refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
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
import { pushBranch } from "./push-branch";

/** Submit, where there is no forge: merges what the person has pushed, and pushes the agent's commits to their branch. */
export async function pushAdopted(
  engine: Engine,
  caller: Person,
  scope: TaskScope,
  isCleared: boolean,
): Promise<Receipt> {
  const { code, id } = scope.task;
  assertMay("submit", scope.task);
  const { project, origin } = await refreshProject(engine, scope.project);
  if (await unsyncedCopy(repoOf(engine, project.id), origin, scope.task))
    await applySync(
      engine,
      { project, task: scope.task, origin, owner: caller, withTarget: false, onConflict: "refuse" },
      (write) => actOn(engine, caller, scope, write),
    );
  const task = await readTask(engine.db, id);
  const { base, head, target, originHead: pushedHead } = branchOf(task);
  const tip = (await origin.fetch(target)) ?? base;
  const push = await pushBranch(
    { engine, project, settings: settingsOf(engine, project), task },
    { origin, host: "The origin", tip, cleared: isCleared ? head : null, pushedHead },
  );
  if ("problem" in push)
    throw push.problem
      ? new LazyError("not_acceptable", `${code} cannot be submitted. ${push.problem}`)
      : new LazyError("busy", `${code} or its branch has just changed. Submit it again.`);
  return actOn(engine, caller, scope, async (change, locked, by) => {
    if (isCleared) await audit(change, scope, by, "gate.overridden", `${code}: the secret, to submit it.`);
    await changeTask(change, locked, { kind: "submitted", by });
  });
}
