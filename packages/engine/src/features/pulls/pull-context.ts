import type { Pull } from "@lazy/core/forge/facts";
import type { Settings } from "@lazy/core/settings/schema";
import type { ForgeLink, Prisma, Project, PullRequest } from "@lazy/db/client";
import type { Forge } from "@lazy/forge/forge";
import type { Change } from "../../kernel/change";
import type { Engine } from "../../kernel/engine";
import { lockProject, lockTask } from "../../kernel/locks";
import { taskUrl } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Task } from "../../kernel/task";
import { readTask, TASK_PARTS } from "../../kernel/task";
import { transact } from "../../kernel/transact";

/** What it takes to push a task's branch, with or without a forge. */
export type BranchContext = { engine: Engine; project: Project; settings: Settings; task: Task };

/** The state of one reconcile. Its steps keep `task` and `row` current as they write. */
export type PullContext = BranchContext & {
  forge: Forge;
  link: ForgeLink;
  /** The task's page. */
  url: string;
  row: PullRequest;
  /** What the reconcile has done, for the list of deliveries. */
  did: string[];
};

export type OpenPullContext = PullContext & { pull: Pull };

export function pullLease(projectId: string, pullId: string): { projectId: string; target: string } {
  // No branch's name has a colon, so this cannot collide with a target's lease.
  return { projectId, target: `pull:${pullId}` };
}

/** Null if the project is no longer linked to a forge. */
export async function loadPullContext(
  engine: Engine,
  pullId: string,
): Promise<Omit<PullContext, "forge"> | null> {
  const { task: found, ...row } = await engine.db.pullRequest.findUniqueOrThrow({
    where: { id: pullId },
    include: { task: { include: { ...TASK_PARTS, project: { include: { team: true, forgeLink: true } } } } },
  });
  const { project: whole, ...task } = found;
  const { team, forgeLink: link, ...project } = whole;
  const url = taskUrl(engine, { team, project }, task.code);
  return link && { engine, link, project, settings: settingsOf(engine, project), task, url, row, did: [] };
}

export async function updatePull(context: PullContext, data: Prisma.PullRequestUpdateInput): Promise<void> {
  context.row = await context.engine.db.pullRequest.update({ where: { id: context.row.id }, data });
}

/** A transaction with the project and the task locked. */
export async function withLockedTask<T>(
  context: BranchContext,
  write: (change: Change, task: Task) => Promise<T>,
): Promise<T> {
  const { engine, project } = context;
  const { id } = context.task;
  const result = await transact(engine, async (change) => {
    await lockProject(change, project.id);
    return write(change, await lockTask(change, id));
  });
  context.task = await readTask(engine.db, id);
  return result;
}
