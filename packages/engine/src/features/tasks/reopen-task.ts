import { LazyError } from "@lazy/core/errors";
import { assertMay } from "@lazy/core/tasks/statuses";
import type { z } from "zod";
import { isStranded, lastLanded, takeBack } from "../../branches/accepted-work";
import { adoptionOf, isAdopted, LET_GO } from "../../branches/adoption";
import { branchOf, rebased } from "../../branches/branch-of";
import type { Measured } from "../../branches/measure-branch";
import { measureBranch } from "../../branches/measure-branch";
import { claimBranch } from "../../branches/neighbours";
import { wordsOfProject } from "../../connections/forge-words";
import { actOn, type Receipt } from "../../kernel/access/act";
import type { Steerer } from "../../kernel/access/caller";
import { findTask, type TaskScope, type taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { settingsOf } from "../../kernel/settings-of";
import { addArrival } from "../../lifecycle/arrivals";
import { transitionTask } from "../../lifecycle/change-task";
import { nearestOpenPlace } from "../../lifecycle/family";
import { detachIfUnreachable } from "../pulls/detach-pull";

/** A merge on the forge can leave later commits behind, which are still the task's own work. */
async function leftByMerge(engine: Engine, { project, task }: TaskScope): Promise<Measured | null> {
  const accept = task.status === "complete" ? await lastLanded(engine.db, task.id) : null;
  if (!accept || accept.head === task.branch?.head) return null;
  const branch = branchOf(task);
  return measureBranch(
    engine,
    project.id,
    { ...rebased(branch, accept.head), head: branch.head },
    settingsOf(engine, project),
  );
}

/** Parks a finished task again, under its nearest ancestor that is still open. It starts no turn. */
export async function reopenTask(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Receipt> {
  const scope = await findTask(engine, caller, input, "steer");
  const left = await leftByMerge(engine, scope);
  return actOn(engine, caller, scope, async (change, locked, by) => {
    assertMay("reopen", locked);
    const task = await detachIfUnreachable(change, locked);
    if (task.pullState)
      throw new LazyError(
        "busy",
        `The ${(await wordsOfProject(change.tx, task.projectId)).pull} of ${task.code} is still being closed. Reopen it in a moment.`,
      );
    // Accepted work is no longer the task's own, unless it went into a parent that was then closed.
    const accept = task.status === "complete" ? await lastLanded(change.tx, task.id) : null;
    const stranded = accept && (await isStranded(change.tx, task.projectId, accept)) ? accept : null;
    if (stranded) await takeBack(change, stranded);
    const landed = task.status === "complete" &&
      !stranded && {
        base: branchOf(task).head,
        floor: branchOf(task).head,
        diffDigest: "",
        filesChanged: 0,
        additions: 0,
        deletions: 0,
        protectedChanges: [],
        flags: [],
        childFlags: [],
        walkthrough: [],
        approvals: [],
        justified: [],
        justification: null,
        // The person's branch has landed, and may be gone. Further work is Lazy's own.
        ...(isAdopted(task) && LET_GO),
        adoptedTip: null,
        submittedHead: null,
      };
    if (isAdopted(task) && !landed) await claimBranch(change, task.projectId, branchOf(task).originName);
    const hasBegun =
      adoptionOf(task) !== null || (await change.tx.turn.count({ where: { taskId: task.id } })) > 0;
    const reopened = await transitionTask(
      change,
      task,
      { type: "reopened", hasBegun, hasLanded: Boolean(landed) },
      { kind: "reopened", by },
      {
        ...(await nearestOpenPlace(change.tx, task)),
        budget: { fixRounds: 0 },
        branch: landed ? { ...landed, ...(left?.head === landed.base && left) } : null,
      },
    );
    await addArrival(change, reopened, by, "reopened");
  });
}
