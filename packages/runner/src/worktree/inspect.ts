import { LIMITS } from "@lazy/core/limits";
import type { WorktreeFacts } from "@lazy/core/runner/checkout";
import { asSha, SNAPSHOT_INDEX } from "./git";
import type { Worktree } from "./worktree";

/** HEAD and the local branches, by full name. */
export async function readTips({ git }: Worktree): Promise<Map<string, string>> {
  const lines = (await git.refs(["show-ref", "--head", "--heads"], { mayDecline: true })).split("\n");
  return new Map(lines.filter(Boolean).map((line) => [line.slice(41), asSha(line.slice(0, 40))]));
}

export async function isRebasing({ box }: Worktree): Promise<boolean> {
  const test = ["test", "-d", ".git/rebase-merge", "-o", "-d", ".git/rebase-apply"];
  return (await box.exec(test, { mayDecline: true })).ok;
}

/** The commit that holds the task's work, when HEAD (`at`) is not on the tip of the task's branch. */
async function joinHeads(worktree: Worktree, at: string, tip: string): Promise<string> {
  const { git, targetTip, job } = worktree;
  if (await isRebasing(worktree)) return tip;
  const onlyLooking = (await git.isAncestor(at, tip)) || (targetTip && (await git.isAncestor(at, targetTip)));
  if (onlyLooking) return tip;
  if (await git.isAncestor(tip, at)) return at;
  const merged = await git.merge(tip, at);
  return git.commit({
    // Where the two lines conflict, the files are the ones that the agent chose to work on.
    tree: merged.ok ? merged.tree : `${at}^{tree}`,
    parents: [tip, at],
    message: `Merge work that was committed off ${job.branch.name}`,
    author: job.author,
    date: await git.own(["log", "-1", "--format=%cI", at]),
  });
}

/** The tree of all files but ignored ones, made with an index of Lazy's own. */
async function readFiles({ box, git }: Worktree, at: string): Promise<string> {
  // Exit code 1 means that something git cannot hold, such as an empty nested repository, was passed over.
  const addAll = () => git.own(["add", "--all", "--ignore-errors"], { mayDecline: true });
  const clear = `rm -f ${SNAPSHOT_INDEX} ${SNAPSHOT_INDEX}.lock`;
  try {
    // The agent's index spares reading unchanged files again.
    await box.exec(["sh", "-c", `${clear} && cp -p .git/index ${SNAPSHOT_INDEX}`]);
    await addAll();
  } catch {
    await box.exec(["sh", "-c", clear]);
    await git.own(["read-tree", at]);
    await addAll();
  }
  return asSha(await git.own(["write-tree"]));
}

async function changedPaths({ git }: Worktree, from: string, to: string): Promise<string[]> {
  const changed = await git.own(["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]);
  return changed.split("\0").filter(Boolean);
}

function describeLoose(commit: string, paths: string[]): WorktreeFacts["loose"] {
  const listed = paths.slice(0, LIMITS.loosePathsListed).map((path) => path.slice(0, 4096));
  return { commit, count: paths.length, paths: listed };
}

/** The commit to save as the task's head, and a snapshot of the loose files. No ref or file changes. */
export async function inspect(worktree: Worktree): Promise<WorktreeFacts> {
  const { git, job } = worktree;
  const tips = await readTips(worktree);
  const tip = tips.get(`refs/heads/${job.branch.name}`);
  const at = tips.get("HEAD") ?? tip;
  if (!at) throw new Error("The worktree has neither a HEAD nor the task's branch.");
  const head = !tip || tip === at ? at : await joinHeads(worktree, at, tip);

  const tree = await readFiles(worktree, at);
  const paths = await changedPaths(worktree, at, tree);
  if (paths.length === 0) return { head, loose: null };
  const commit = await git.commit({ tree, parents: [at], message: "Uncommitted files" });
  return { head, loose: describeLoose(commit, paths) };
}

/** The facts as the server had them when the run began, whatever else the worktree holds. */
export async function savedFacts(worktree: Worktree): Promise<WorktreeFacts> {
  const { branch, loose } = worktree.job;
  if (!loose) return { head: branch.head, loose: null };
  await worktree.checkpoint.bringIn([loose]);
  const paths = await changedPaths(worktree, `${loose.commit}^`, loose.commit);
  return { head: branch.head, loose: describeLoose(loose.commit, paths) };
}
