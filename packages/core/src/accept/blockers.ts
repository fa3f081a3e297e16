import { LazyError, type Reason } from "../errors";
import type { Mergeability, Requirement } from "../forge/facts";
import { pullBlockers, targetProtected } from "../forge/merge-reasons";
import type { ForgeWords } from "../forge/words";
import { hasLooseWork, type LooseWork } from "../tasks/loose-work";
import { type ParentFacts, whyParentUnavailable } from "../tasks/tree";
import { nameSome } from "../text/name-some";
import { plural } from "../text/plural";
import { type CheckFailure, checkFailed } from "./check-reasons";
import { markersLeft } from "./conflict-markers";
import { type Gate, lifts } from "./gates";
import { type Leak, secretInFiles, secretInHistory } from "./leaks";
import { REVERTED } from "./warnings";

export type AcceptFacts = {
  target: string;
  base: string;
  head: string;
  /** The head that the reviewer saw, whole or abbreviated, if they named one. */
  reviewedHead?: string | undefined;
  overrides: Gate[];
  loose: LooseWork;
  /** The secrets added to the task's files, and those in commits that would be pushed to its pull request. */
  leaks: { inFiles: Leak[]; inUnpushed: Leak[] };
  /** The paths in which a merge left conflict markers. */
  markers: string[];
  /** A person reverted this same change, and the caller is an agent. */
  isReverted: boolean;
  /** The gitlinks that the task adds or moves, and that `.gitmodules` does not declare. */
  undeclaredGitlinks: string[];
  /** The titles of the task's open blocking items. */
  questions: string[];
  /** The codes of the subtasks that are running, due to resume or merging. */
  busyChildren: string[];
  parent: ParentFacts | null;
  reviewBlockers: Reason[];
  /** The protected paths whose change nobody has approved. */
  undecided: string[];
  /** Protected paths that the merge changes and the diff does not, as when the target has moved a file. */
  unseenProtected: string[];
  /** The paths that would land as raw files where the target expects Git LFS pointers. */
  rawLfs: string[];
  /** The blockers that were found by asking the origin. */
  fromOrigin: Reason[];
  /** Set if `accept_check` failed on this same merge. */
  failedCheck: CheckFailure | null;
  /**
   * Whether the forge would merge the open pull request or, with none open, whether it protects the target.
   */
  forge: { pull: Mergeability; unmet: Requirement[] } | { isProtected: boolean };
  words: ForgeWords;
  merge: { kind: "clean"; changesTarget: boolean } | { kind: "conflict"; paths: string[] };
};

export const REVERTED_NEEDS_PERSON = `${REVERTED} Only a person may accept it as it is: have it mended, or defer it.`;

/** Every reason why an accept would be refused. The page, the CLI and the landing all use this list. */
export function acceptBlockers(facts: AcceptFacts): Reason[] {
  const { target, overrides, forge, words } = facts;
  const reasons = ownReasons(facts).filter((reason) => !overrides.some((gate) => lifts(gate, reason)));
  if ("isProtected" in forge)
    return forge.isProtected ? [...reasons, targetProtected(words, target)] : reasons;
  // Lazy's own status check fails while there are reasons above, and may be all that the forge objects to.
  return reasons.length ? reasons : pullBlockers(words, forge.pull, forge.unmet);
}

function ownReasons(facts: AcceptFacts): Reason[] {
  const { target, head, loose, leaks, markers, merge } = facts;
  const reasons: Reason[] = [];
  if (!isReviewed(head, facts.reviewedHead)) reasons.push(headMoved(head));
  if (head === facts.base) {
    reasons.push({
      code: "no_commits",
      message: "It has no commits. Send the agent feedback, or close the task.",
    });
  } else if (merge.kind === "conflict") {
    reasons.push({
      code: "merge_conflict",
      message: `It conflicts with ${target} in ${nameSome(merge.paths)}. Sync it, and its agent will resolve the conflict.`,
    });
  } else if (!merge.changesTarget) {
    reasons.push({
      code: "no_changes",
      message: `${target} already holds all that it changes, so there is nothing to land. Close the task.`,
    });
  }
  if (leaks.inFiles.length > 0) reasons.push(secretInFiles(leaks.inFiles));
  else if (leaks.inUnpushed.length > 0) reasons.push(secretInHistory(leaks.inUnpushed, true));
  if (markers.length > 0) reasons.push(markersLeft(markers));
  if (facts.isReverted) reasons.push({ code: "reverted", message: REVERTED_NEEDS_PERSON });
  if (hasLooseWork(loose))
    reasons.push({ code: "loose_files", message: looseReason(loose) + tooLarge(loose) });
  const links = facts.undeclaredGitlinks;
  if (links.length > 0) {
    reasons.push({
      code: "nested_repository",
      message: `It would land a bare link to a nested repository, and none of its files: ${nameSome(links)}. Ask the agent to delete the .git in it, and to commit it as a plain folder.`,
    });
  }
  const { questions, busyChildren } = facts;
  if (questions.length > 0) {
    const titles = questions.map((title) => `"${title}"`);
    reasons.push({
      code: "open_blocking_items",
      message: `It has ${plural(questions.length, "open blocking item")}: ${nameSome(titles)}. Answer or dismiss ${questions.length === 1 ? "it" : "them"}.`,
    });
  }
  reasons.push(...facts.reviewBlockers);
  if (facts.undecided.length > 0) {
    reasons.push({
      code: "protected_files",
      message: `It changes ${plural(facts.undecided.length, "protected file")}: ${nameSome(facts.undecided)}. A person must approve that, or the agent must revert it.`,
    });
  }
  const { unseenProtected, rawLfs } = facts;
  if (unseenProtected.length > 0) {
    reasons.push({
      code: "protected_files",
      message: `Merged with ${target}, it changes protected files that its diff does not show: ${nameSome(unseenProtected)}. Sync it, so that a person can decide on them.`,
    });
  }
  if (rawLfs.length > 0) {
    reasons.push({
      code: "raw_lfs_files",
      message: `It would land raw files where Git LFS expects pointers: ${nameSome(rawLfs)}. Sync it, then have the agent run \`git add --renormalize\` on them and commit. Its sandbox needs git-lfs.`,
    });
  }
  reasons.push(...facts.fromOrigin);
  if (busyChildren.length > 0) {
    reasons.push({
      code: "busy_children",
      message: `It has subtasks at work: ${nameSome(busyChildren)}. Wait for them, or stop them.`,
    });
  }
  const unavailable = facts.parent && whyParentUnavailable(facts.parent);
  if (unavailable) reasons.push({ code: "parent_unavailable", message: `Its parent ${unavailable}` });
  if (facts.failedCheck) reasons.push(checkFailed(target, facts.failedCheck));
  return reasons;
}

function looseReason({ paths, count, operation, submodules = [] }: LooseWork): string {
  const files = `${plural(count, "uncommitted file")}: ${nameSome(paths, count)}`;
  if (operation)
    return `Its worktree is in the middle of a git ${operation}${count ? `, with ${files}` : ""}. Ask the agent to finish or abort it.`;
  const inside = `It has work inside a submodule (${nameSome(submodules)}), which is saved but cannot land here. Make that change in the submodule's own repository, and ask the agent to undo it in this task.`;
  const isInside = (path: string) => submodules.some((folder) => `${path}/`.startsWith(`${folder}/`));
  if (submodules.length && paths.every(isInside)) return `${inside} It changes ${nameSome(paths, count)}.`;
  const loose = `It has ${files}. Ask the agent to commit or discard ${count === 1 ? "it" : "them"}.`;
  return submodules.length ? `${loose} ${inside}` : loose;
}

function tooLarge({ oversized = [] }: LooseWork): string {
  return oversized.length
    ? ` Too large to save (LAZY_LOOSE_FILE_MB), and so only on the worker: ${nameSome(oversized)}.`
    : "";
}

export function looseFilesNotice(loose: LooseWork): string {
  const { paths, count, operation } = loose;
  const left = [operation && `an unfinished git ${operation}`, count > 0 && nameSome(paths, count)];
  return `Left uncommitted, which holds the accept: ${left.filter(Boolean).join(", with ")}.${tooLarge(loose)}`;
}

export function headMoved(head: string): Reason {
  return {
    code: "head_moved",
    message: `Its branch is now at ${head.slice(0, 7)}, which is not what you reviewed. Read the changes again.`,
  };
}

export function isReviewed(head: string, reviewedHead: string | undefined): boolean {
  return reviewedHead === undefined || head.startsWith(reviewedHead);
}

export function notAcceptable(code: string, reasons: Reason[]): LazyError {
  const because = reasons.map((reason) => reason.message).join(" ");
  return new LazyError("not_acceptable", `${code} cannot be accepted. ${because}`, { reasons });
}
