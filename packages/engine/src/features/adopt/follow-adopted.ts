import { unlessExpected } from "@lazy/core/errors";
import { isFinished, isParked } from "@lazy/core/tasks/statuses";
import type { ForgeLink } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import { adoptedWithoutPull, enqueueFollowAdopted, isAdopted } from "../../branches/adoption";
import { branchOf } from "../../branches/branch-of";
import { refreshProject } from "../../branches/origin/refresh-project";
import { unsyncedCopy } from "../../branches/plan-sync";
import { withForge } from "../../connections/open-forge";
import { SYSTEM } from "../../kernel/access/by";
import type { Change, TaskChanged } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { TASK_PARTS, type Task } from "../../kernel/task";
import { attachPull, withSettledComments } from "../pulls/attach-pull";
import { type BranchContext, withLockedTask } from "../pulls/pull-context";
import { applySync } from "../sync/apply-sync";

/**
 * Looks after the adopted branches that have no pull request: follows one that has been opened, or else merges
 * what people have pushed. What fails here shows as a blocker of the accept, and is tried again the next time.
 */
export async function followAdopted(engine: Engine, projectId: string): Promise<"done"> {
  const { db } = engine;
  // The tasks are read before the origin, so that a push of Lazy's in between does not look like a force-push.
  const tasks = await db.task.findMany({ where: adoptedWithoutPull(projectId), include: TASK_PARTS });
  const found = await db.project.findUnique({ where: { id: projectId }, include: { forgeLink: true } });
  if (!tasks.length || !found) return "done";
  const { forgeLink: link, ...seen } = found;
  const fresh = await refreshProject(engine, seen).catch(unlessExpected);
  if (!fresh) return "done";
  const { project, origin } = fresh;
  const settings = settingsOf(engine, project);
  const owner = { userId: null, ...settings.identity };

  for (const task of tasks) {
    const context = { engine, project, settings, task };
    if (link) await withForge(engine, link, (forge) => findPull(context, forge, link)).catch(unlessExpected);
    if (context.task.pullState || !isParked(task.status)) continue;
    if (!(await unsyncedCopy(repoOf(engine, projectId), origin, task).catch(unlessExpected))) continue;
    const sync = { project, task, origin, owner, withTarget: false, onConflict: "refuse" } as const;
    await applySync(engine, sync, (write) =>
      withLockedTask(context, (change, locked) => write(change, locked, SYSTEM)),
    ).catch(unlessExpected);
  }
  return "done";
}

async function findPull(context: BranchContext, forge: Forge, link: ForgeLink): Promise<void> {
  const number = await forge.findPull(branchOf(context.task).originName);
  if (number === null) return;
  const pull = await withSettledComments(forge, link, await forge.readPull(number));
  if (pull.isFork || pull.state !== "open") return;
  await withLockedTask(context, async (change, task) => {
    if (isAdopted(task) && !task.pullState && !isFinished(task.status) && task.status !== "merging")
      await attachPull(change, task, pull);
  });
}

export async function followAdoptedOnChange(
  change: Change,
  task: Task,
  { kind }: TaskChanged,
): Promise<void> {
  if (isAdopted(task) && !task.pullState && (kind === "turn_ended" || kind === "reopened"))
    await enqueueFollowAdopted(change, task.projectId);
}
