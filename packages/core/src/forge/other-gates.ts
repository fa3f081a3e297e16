import { GATE_NAME, type Gate, type ListedPull } from "./facts";

// A forge that requires Lazy's status requires it of everything that merges. These rules say what it is on
// commits that are no task's head.

/** What the tasks of all the projects on one repository have there. */
export type Claims = {
  branches: Set<string>;
  commits: Set<string>;
  /** The status that a task has put on its pull request's head, by that commit. */
  gates: Map<string, Gate["state"]>;
};

export const NO_TASK: Gate = { state: "passed", description: "No task of Lazy's has this commit." };
export const OF_A_TASK: Gate = { state: "pending", description: "A task of Lazy's has this commit." };

/** A status belongs to a commit, so one that is a task's under any pull request is so under all. */
export function claimedCommits(pulls: ListedPull[], { branches, commits }: Claims): Set<string> {
  const onBranches = pulls.filter(({ branch, isFork }) => !isFork && branches.has(branch));
  return new Set([...commits, ...onBranches.map(({ head }) => head)]);
}

/**
 * `states` are those of a merge group's pull requests, with its own last. One that is red ahead of it only holds
 * the group, which the forge builds again once that one has left.
 */
export function groupGate(states: Gate["state"][]): Gate {
  if (states.at(-1) === "failed")
    return { state: "failed", description: `${GATE_NAME} has failed on its task.` };
  return states.every((state) => state === "passed")
    ? { state: "passed", description: "No task in this group is held." }
    : { state: "pending", description: "A task in this group is not ready." };
}
