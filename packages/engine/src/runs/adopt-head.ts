import { LAZY_IDENTITY } from "@lazy/core/accept/commit-message";
import { LazyError } from "@lazy/core/errors";
import type { WorktreeFacts } from "@lazy/core/runner/protocol";
import type { Task } from "@lazy/db/client";
import { contains, createCommit, mergeBase } from "@lazy/git/commits";
import { changedFiles } from "@lazy/git/diff";
import { mergeCommits } from "@lazy/git/merge";
import { branchRef, resolveCommit, setRef } from "@lazy/git/refs";
import { branchOf } from "../tasks/branch-of";
import { keepingRef } from "../tasks/task-refs";

export type AdoptedHead = Pick<Task, "filesChanged" | "additions" | "deletions"> & {
  head: string;
  base: string;
};

export async function assertPushed(repo: string, { head, loose }: WorktreeFacts): Promise<void> {
  for (const commit of loose ? [head, loose.commit] : [head]) {
    if ((await resolveCommit(repo, commit)) !== commit) {
      throw new LazyError("invalid", `The server does not have commit ${commit}. Push it first.`);
    }
  }
}

/** Where the task's branch goes when its agent's worktree is at `offered`. Null if it stays. */
export async function adoptHead(repo: string, task: Task, offered: string): Promise<AdoptedHead | null> {
  const branch = branchOf(task);
  const head = offered === branch.head ? offered : await withBase(repo, task, offered);
  if (head === branch.head) return null;
  // The agent amended or reset. That is its right, but no commit that was on the branch is lost.
  if (!(await contains(repo, head, branch.head))) {
    await setRef(repo, keepingRef(task.id, "replaced", branch.head), branch.head);
  }

  // What the agent merged from the target is not the task's own work.
  const tip = await resolveCommit(repo, branchRef(branch.target));
  const shared = tip && tip !== branch.base ? await mergeBase(repo, head, tip) : null;
  const base = shared && (await contains(repo, shared, branch.base)) ? shared : branch.base;

  const files = await changedFiles(repo, base, head);
  const sum = (key: "additions" | "deletions") =>
    Math.min(
      files.reduce((total, file) => total + file[key], 0),
      2 ** 31 - 1,
    );
  return { head, base, filesChanged: files.length, additions: sum("additions"), deletions: sum("deletions") };
}

/** An agent may rewrite only its own commits. A head that lacks the base is merged with it. */
async function withBase(repo: string, task: Task, offered: string): Promise<string> {
  const { base } = branchOf(task);
  if (await contains(repo, offered, base)) return offered;
  if (await contains(repo, base, offered)) return base;
  const merge = await mergeCommits(repo, offered, base);
  return createCommit(repo, {
    // On a conflict the agent's files win, and the diff shows the reviewer what they undo.
    tree: merge.kind === "clean" ? merge.tree : `${offered}^{tree}`,
    parents: [offered, base],
    message: "Restore the commits that the branch was cut from\n",
    author: LAZY_IDENTITY,
    committer: LAZY_IDENTITY,
    // A fixed time, so that saving the same head again makes the same merge.
    at: task.createdAt,
  });
}
