import { plural } from "../text/plural";

export type CheckResult = "passed" | "failed";

/**
 * What has changed since a check ran: the task's own work, its target, or the project's settings.
 * With `conflict`, there was no merge to check, and it ran on the task's work alone. With `removed`, the project
 * no longer has a check.
 */
export type Outdater = "commits" | "target" | "settings" | "conflict" | "removed";

/** The digest of the settings of a project that has no check. */
export const NO_CHECK_SETTINGS = "";

/** A task's latest run of `accept_check`, in short. */
export type CheckSummary = {
  state: "running" | CheckResult | "outdated";
  /** What the check found, also once it is outdated. Null while it runs. */
  result: CheckResult | null;
  outdated_by: Outdater | null;
  /** A merge of the same work has both passed and failed. */
  flaky: boolean;
  /** How many of the task's checks had failed before this one. */
  earlier_failures: number;
  /** Set if it failed, and Lazy found a cause beyond the task's own work. */
  blame: Blame | null;
};

/**
 * Why a check failed, where the task's own work is not the whole cause. With `together`, the task passes without
 * what has since landed on its target, and `with` has the codes of the tasks that may be the cause.
 * With `or_other_commits`, so may a commit that no accept made.
 */
export type Blame = { kind: "target" } | { kind: "together"; with: string[]; or_other_commits?: true };

export type CheckView = CheckSummary & {
  id: string;
  /** What it followed: the agent's final, someone's request, or an accept. */
  cause: "final" | "asked" | "accept";
  command: string;
  /** It ran on the merge of `head` with `onto`, which was the tip of `target`. */
  head: string;
  target: string;
  onto: string;
  /** The other tasks that were merged with it, if it was checked in a stack. */
  stacked_with: string[];
  /** The end of what it has printed. */
  output: string;
  /** How it failed, in one line. */
  problem: string | null;
  /** The tools, submodules and LFS objects that it passed without. */
  missing: string | null;
  /** Null while it waits for a worker. */
  started_at: string | null;
  ended_at: string | null;
  seconds: number | null;
};

export function inShort({
  state,
  result,
  outdated_by,
  flaky,
  earlier_failures,
  blame,
}: CheckView): CheckSummary {
  return { state, result, outdated_by, flaky, earlier_failures, blame };
}

/** What a check's result is a fact about. `settings` is a digest, and null if it is not known. */
export type Checked = { onto: string; tree: string; settings: string | null };

/** An older pass may rest on packages or services that have changed since. */
const REUSED_FOR_MS = 24 * 3_600_000;

export function isSameMerge(one: Checked, other: Checked): boolean {
  return one.onto === other.onto && one.tree === other.tree && one.settings === other.settings;
}

/** Whether a task's latest check spares this merge another. A failure never does. */
export function isReusable(
  latest: Checked & { result: CheckResult | null; endedAt: Date | null },
  merge: Checked,
  now: Date,
): boolean {
  const ageMs = now.getTime() - Number(latest.endedAt);
  return latest.result === "passed" && isSameMerge(latest, merge) && ageMs < REUSED_FOR_MS;
}

/** `diffDigest` covers the changed files, and is empty if it is not known. */
export type Work = { head: string; diffDigest: string };

/** A reworded or signed commit is the same work, and so is a sync that touches none of the task's files. */
export function isSameWork(one: Work, other: Work): boolean {
  return one.head === other.head || (one.diffDigest !== "" && one.diffDigest === other.diffDigest);
}

/** `now.onto` is null if the task has landed on a merge that the check did not see. */
export function whyOutdated(
  check: Work & Omit<Checked, "tree"> & { isAlone: boolean },
  now: Work & { onto: string | null; settings: string | null },
): Outdater | null {
  if (!isSameWork(check, now)) return "commits";
  if (now.settings === NO_CHECK_SETTINGS) return "removed";
  if (check.settings !== now.settings) return "settings";
  if (check.onto === now.onto) return null;
  return check.isAlone ? "conflict" : "target";
}

/** A failure stands until the work changes or a check passes. A new variable or a moved target rarely mends one. */
export function isFailing(check: Pick<CheckSummary, "result" | "outdated_by"> | null): boolean {
  return check?.result === "failed" && check.outdated_by !== "commits" && check.outdated_by !== "removed";
}

const BUT: Record<Outdater, string> = {
  commits: "before its latest commits",
  target: "before its target moved",
  settings: "before the settings changed",
  removed: "before the project dropped its check",
  conflict: "on its work alone, which conflicted with its target",
};

/** Such as "passed in 12 s" or "failed, before its target moved". */
export function describeCheck(check: CheckSummary & { seconds?: number | null }): string {
  const { result, outdated_by, flaky, seconds = null } = check;
  if (!result) return "is running";
  const found =
    seconds === null || outdated_by
      ? result
      : `${result} ${result === "passed" ? "in" : "after"} ${duration(seconds)}`;
  const other = result === "passed" ? "failed" : "passed";
  return [found, outdated_by && BUT[outdated_by], flaky && `but has also ${other} on the same files`]
    .filter(Boolean)
    .join(", ");
}

function duration(seconds: number): string {
  return seconds < 120 ? `${Math.max(1, Math.round(seconds))} s` : plural(Math.round(seconds / 60), "minute");
}

/**
 * A check in one word, for a driver. Its children's target moves with each accept, which checks again, so that
 * alone outdates nothing here.
 */
export function checkInAWord(check: CheckSummary | null): CheckSummary["state"] | "flaky" | "not_run" {
  if (!check) return "not_run";
  if (isFailing(check)) return "failed";
  if (check.outdated_by && check.outdated_by !== "target") return "outdated";
  return check.result === "passed" && check.flaky ? "flaky" : (check.result ?? "running");
}
