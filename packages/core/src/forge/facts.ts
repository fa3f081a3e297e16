// Types that describe any forge.

/** `id` stays the same when the login changes. */
export type Account = { id: string; login: string; isBot: boolean };

export type Repository = { id: string; name: string; cloneUrl: string; webUrl: string };

/** Whether the forge's own rules allow a merge. `unknown` means that the forge is still computing it. */
export type Mergeability =
  | "ready"
  | "unknown"
  | "conflict"
  | "draft"
  | "behind"
  | "blocked"
  /** A thread of its review must be resolved first. */
  | "unresolved"
  /** It is in the forge's own merge queue or train. */
  | "queued";

/** Something that the forge's rules want before a merge. `changes` is a review that asks for some. */
export type Requirement =
  { kind: "check"; name: string } | { kind: "review" | "changes" | "signatures" | "threads" };

/** A pull request as a list gives it. */
export type ListedPull = {
  number: number;
  url: string;
  title: string;
  author: Account;
  branch: string;
  head: string;
  /** Its branch is in another repository. */
  isFork: boolean;
  target: string;
};

export type Pull = ListedPull & {
  state: "open" | "closed" | "merged";
  body: string;
  /** The target's commit that the forge last compared the pull request with. */
  targetHead: string;
  mergeability: Mergeability;
  /** What keeps it `blocked`, as far as the forge says. Lazy's own status is left out. */
  unmet?: Requirement[] | undefined;
  /** The forge's reason, if its queue has ever dropped the pull request. */
  leftQueue?: string | undefined;
  merged: { commit: string | null; by: Account | null } | null;
  /** Set by a forge that keeps `lazy/accept` in one run of its CI, when the head's latest run does not have it. */
  lacksGate?: boolean;
};

export type ForgeComment = {
  /** Unique across kinds of comment, whose ids can collide. */
  key: string;
  kind: "conversation" | "line" | "review" | "issue";
  author: Account;
  body: string;
  url: string;
  createdAt: string;
  /** What a reply must name. Null in the main conversation. */
  thread: string | null;
  /** Set for a line comment. */
  place: { path: string; line: number | null; hunk: string } | null;
  /**
   * Set for a review that still asks for changes, for one that was dismissed or followed by its author's approval,
   * and for a comment whose thread is resolved.
   */
  standing?: "asks_for_changes" | "withdrawn" | "resolved" | undefined;
};

/** A `skipped` check neither passed nor failed, for example because it was cancelled. */
export type CheckState = "pending" | "passed" | "failed" | "skipped";

export type ForgeCheck = { key: string; name: string; state: CheckState; url: string | null };

export type CheckFailure = { name: string; summary: string; annotations: string[]; log: string };

/** Lazy's own status check on a head. A team can require it on the forge. */
export type Gate = { state: "pending" | "passed" | "failed"; description: string };

export const GATE_NAME = "lazy/accept";

/** What a webhook delivery is about. Lazy takes it only as a hint to read that from the forge again. */
export type Hint = {
  repositoryId: string;
  /** The event and its action, for people to read. */
  event: string;
  /** A `group` is the commit of a merge group. */
  about: { pull: number } | { commit: string } | { group: string } | { issue: number } | { nothing: string };
  /** The key of the comment that the delivery is about. */
  comment: string | null;
};
