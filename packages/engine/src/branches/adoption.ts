import { keyOf } from "@lazy/core/accept/protected-files";
import type { AdoptionView } from "@lazy/core/forge/views";
import { USUAL_WORDS } from "@lazy/core/forge/words";
import type { Settings } from "@lazy/core/settings/schema";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import { oneLine } from "@lazy/core/text/harmless";
import type { Prisma } from "@lazy/db/client";
import type { Identity } from "@lazy/git/commits";
import { readHistory } from "@lazy/git/history";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import type { Task } from "../kernel/task";
import { type BranchEdits, branchOf } from "./branch-of";
import { measureBranch } from "./measure-branch";

// An adopted task has a branch of its own in Lazy, like any other. The person's branch is its copy on the
// origin. So that branch stays theirs to push to, in a hosted project too, and other tasks can land on it.

export type Adoption = Omit<AdoptionView, "followed" | "unpushed" | "mark"> & { mark?: string | undefined };

export function adoptionOf({ branch }: Task): Adoption | null {
  return (branch?.adoption ?? null) as Adoption | null;
}

/** Whether the task follows a person's branch. */
export function isAdopted({ branch }: Task): boolean {
  return Boolean(branch?.adoptedName);
}

export function adoptionView(task: Task): AdoptionView | null {
  const adoption = adoptionOf(task);
  if (!adoption) return null;
  const { branch, pull, mark = USUAL_WORDS.mark, from, head } = adoption;
  const followed = isAdopted(task);
  return {
    branch,
    pull,
    mark,
    from,
    head,
    followed,
    unpushed: followed && task.branch?.head !== task.branch?.originHead,
  };
}

/** Who wrote each commit that the person's branch now has, oldest first. They may have rewritten any since. */
export async function adoptedAuthors(repo: string, task: Task): Promise<Identity[]> {
  const { base, formerBases, adoptedTip } = branchOf(task);
  if (!adoptedTip) return [];
  const { commits } = await readHistory(repo, adoptedTip, [base, ...formerBases]);
  return commits
    .filter(({ parents, author }) => parents.length === 1 && author.name)
    .map(({ author }) => ({ name: oneLine(author.name), email: oneLine(author.email) }));
}

/** Whom the commit that lands a task names as its author. */
export async function landingAuthor(repo: string, task: Task & { owner: Identity }): Promise<Identity> {
  return (await adoptedAuthors(repo, task))[0] ?? task.owner;
}

/** Makes a task let go of the person's branch, so that it goes on with its own. */
export const LET_GO = { adoptedName: null, originHead: null } satisfies BranchEdits;

/** The keys of people's own changes to protected files, which the agent is not asked to explain or undo. */
export async function peoplesProtectedChanges(
  engine: Engine,
  projectId: string,
  { base, head }: { base: string; head: string },
  settings: Settings,
): Promise<string[]> {
  const { protectedChanges } = await measureBranch(
    engine,
    projectId,
    { base, formerBases: [], head },
    settings,
  );
  return protectedChanges.map(keyOf);
}

/** The tasks whose adopted branch no pull request's reconcile looks after. */
export function adoptedWithoutPull(projectId: string): Prisma.TaskWhereInput {
  return {
    projectId,
    branch: { projectId, adoptedName: { not: null } },
    pullState: null,
    status: { notIn: FINISHED_STATUSES },
  };
}

export async function enqueueFollowAdopted(change: Change, projectId: string): Promise<void> {
  if (await change.tx.task.count({ where: adoptedWithoutPull(projectId) }))
    await change.enqueue("adopted.follow", projectId);
}
