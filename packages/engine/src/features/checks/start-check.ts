import { LazyError } from "@lazy/core/errors";
import { bisectTips } from "@lazy/core/evidence/blame";
import { isSameMerge } from "@lazy/core/evidence/checks";
import { assertMay } from "@lazy/core/tasks/statuses";
import { neutralise } from "@lazy/core/text/harmless";
import { nameSome } from "@lazy/core/text/name-some";
import type { z } from "zod";
import { branchOf } from "../../branches/branch-of";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { changeTask } from "../../lifecycle/change-task";
import { queueCheck } from "../../runs/queue-check";
import { latestCheck } from "../../runs/read-checks";
import { tipsBefore } from "../accept/target-tips";
import { prepareMerge } from "./prepare-merge";

/** Checks a parked task's merge with its target, and lands nothing. If that check is under way, it is the answer. */
export async function startCheck(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Receipt & { id: string }> {
  const scope = await findTask(engine, caller, input, "steer");
  const { code, target } = scope.task;
  assertMay("check", scope.task);
  const refuse = (why: string) => new LazyError("nothing_to_check", `${code} cannot be checked. ${why}`);
  if (branchOf(scope.task).filesChanged === 0)
    throw refuse("It has no changes yet. Send the agent feedback.");
  const { project, merge, conflicts } = await prepareMerge(engine, scope.project, scope.task);
  if (!settingsOf(engine, project).automation.accept_check)
    throw refuse("The project has no automation.accept_check. `lazy doctor --suggest` proposes one.");
  if (conflicts.length)
    throw refuse(`It conflicts with ${target} in ${nameSome(conflicts.map(neutralise))}. Sync it first.`);
  const { blame } = bisectTips(await tipsBefore(engine, scope.task, merge));

  return actOn(engine, caller, scope, async (change, task, by) => {
    assertMay("check", task);
    const latest = await latestCheck(change.tx, task.id);
    if (latest && !latest.endedAt && isSameMerge(latest, merge)) return { id: latest.id };
    const id = await queueCheck(change, task, { ...merge, cause: "asked", ...(blame && { blame }) });
    await changeTask(change, task, { kind: "check_asked", by });
    await change.enqueue("task.check", task.id);
    return { id };
  });
}
