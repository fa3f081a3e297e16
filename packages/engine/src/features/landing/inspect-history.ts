import { cancelledCommits } from "@lazy/core/accept/cancelled-commits";
import type { Obstacle } from "@lazy/core/accept/landing-reasons";
import { protectedChanges } from "@lazy/core/accept/protected-files";
import { LIMITS } from "@lazy/core/limits";
import type { ChangedFile } from "@lazy/core/tasks/views";
import { changedFiles } from "@lazy/git/diff";
import { readHistory, type WholeCommit } from "@lazy/git/history";
import { findPointers, rawLfsFiles } from "@lazy/git/lfs";
import { commitsBeyond, versionsIn } from "@lazy/git/versions";
import { branchOf } from "../../branches/branch-of";
import { leakFinder } from "../../branches/find-leaks";
import { findFaults } from "../../branches/lfs/read-objects";
import { settingsPaths } from "../../branches/origin/read-settings-file";
import { ownAmong } from "../../branches/own-commits";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import type { Landing } from "./landing";

/** `checked` is the merge that passed the accept's gates, as one commit on `onto`. */
export type CheckedMerge = { checked: string; onto: string };

export type History = {
  /** The task's own commits that the target lacks, oldest first, without those that cancel out. */
  commits: WholeCommit[];
  /** Null if the branch can be merged as it is. */
  obstacle: Obstacle | null;
  /** What the files of the commits from `known` to `head` hold that may not land. */
  faultIn(head: string, known: string): Promise<Obstacle | null>;
};

/** An accept's gates look only at the files that land, while a merge lands every commit on the way to them. */
export async function inspectHistory(engine: Engine, accept: Landing, merge: CheckedMerge): Promise<History> {
  const { task, head } = accept;
  const faultIn = await faultFinder(engine, accept, merge);
  const all = await readHistory(repoOf(engine, task.projectId), head, [merge.onto]);
  const own = all.truncated ? [] : await ownAmong(engine, task, all.commits);
  if (all.truncated || own.length > LIMITS.commitsMerged) return { commits: [], obstacle: "size", faultIn };
  const cancelled = cancelledCommits(own);
  const commits = own.filter(({ sha }) => !cancelled.has(sha));
  if (own.length === 0 || own.length < all.commits.length) return { commits, obstacle: "foreign", faultIn };
  return { commits, obstacle: cancelled.size ? "reverted" : await faultIn(head, merge.onto), faultIn };
}

async function faultFinder(
  engine: Engine,
  { task }: Landing,
  { checked, onto }: CheckedMerge,
): Promise<History["faultIn"]> {
  const repo = repoOf(engine, task.projectId);
  const patterns = settingsOf(engine, task.project).permissions.protected;
  const [finder, landing, linked] = await Promise.all([
    leakFinder(engine, task.projectId),
    changedFiles(repo, onto, checked),
    settingsPaths(repo, onto),
  ]);
  const added = new Set(landing.flatMap(({ path, change }) => (change === "modified" ? [] : path)));
  const passed = new Set([
    ...landing.map(({ blob, path }) => `${blob} ${path}`),
    // An approval's key is the file's mode, a colon, and then the same.
    ...branchOf(task).approvals.map((key) => key.slice(key.indexOf(":") + 1)),
  ]);

  return async (head, known) => {
    // Messages are masked as the commits are copied.
    if ((await finder.inHistory(head, [known])).some(({ path }) => path !== null)) return "secret";
    const versions = await versionsIn(repo, await commitsBeyond(repo, head, [known]));
    const files = versions
      .filter(({ blob, path }) => !passed.has(`${blob} ${path}`))
      .map(({ path, blob, isNewName }) => asFile(path, blob, isNewName || added.has(path)));
    if (protectedChanges(files, patterns, linked).length) return "protected";
    const pointers = await findPointers(repo, [head], [known, checked]);
    const isLacking = pointers.length > 0 && (await findFaults(engine, task.project, pointers)).size > 0;
    return isLacking || (await rawLfsFiles(repo, checked, files)).length ? "lfs" : null;
  };
}

function asFile(path: string, blob: string, isNew: boolean): ChangedFile {
  const unmeasured = { old_path: null, old_mode: null, binary: false, additions: 0, deletions: 0 };
  return { ...unmeasured, path, blob, mode: "100644", change: isNew ? "added" : "modified" };
}
