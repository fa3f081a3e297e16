import type {
  Account,
  CheckFailure,
  ForgeCheck,
  ForgeComment,
  Gate,
  ListedPull,
  Pull,
  Repository,
} from "@lazy/core/forge/facts";
import type { MissingPermission } from "@lazy/core/forge/permissions";
import type { ForgeWords } from "@lazy/core/forge/words";

export type NewPull = { branch: string; target: string; title: string; body: string; draft: boolean };

export type MergeMethod = "squash" | "merge" | "rebase";

export type Merge =
  | { kind: "merged"; commit: string }
  /** The forge's own queue has taken it. Its mergeability is `queued` until that merges it or gives up. */
  | { kind: "queued" }
  | { kind: "moved" }
  | { kind: "refused"; words: string };

/** A commit that a merge queue checks. `pulls` are those in it, in the queue's order, so its own is last. */
export type MergeGroup = { commit: string; pulls: { number: number; head: string }[] };

/** With `thorough`, a call also reads what costs some of the rate limit each time, which a poll must not ask for. */
export type Depth = { thorough?: boolean };

/** Some forges number their issues and their pull requests apart. */
export type Subject = { pull: number } | { issue: number };

export type Issue = {
  number: number;
  url: string;
  title: string;
  body: string;
  author: Account;
  hasComments: boolean;
};

/** A comment on an issue, or its opening text. */
export type IssueComment = ForgeComment & { issue: number; updatedAt: string };

/**
 * All that Lazy needs of one repository on a forge. A call that has no answer throws `forge_unreachable`, and
 * one that is declined `forge_refused`: neither is ever given as "none" or "passed".
 */
export type Forge = ForgeWords & ForgeCalls;

export type ForgeCalls = {
  repository(): Promise<Repository>;
  /** Tries each permission that Lazy needs, and changes nothing on the forge. */
  missingPermissions(): Promise<MissingPermission[]>;
  /** A password for git over HTTP, good for one operation. */
  gitToken(): Promise<string>;
  isProtected(branch: string): Promise<boolean>;
  /** Whether a pull request into this branch can merge only once `lazy/accept` has passed. Left out where no branch can say so. */
  requiresGate?(branch: string): Promise<boolean>;
  mayWrite(account: Account): Promise<boolean>;

  /** The open pull request from this branch. */
  findPull(branch: string): Promise<number | null>;
  /** The open pull requests, newest first. */
  listPulls(): Promise<ListedPull[]>;
  /** The pull requests, open or not, that were changed, commented on or reviewed since then. */
  listChangedPulls(since: Date): Promise<{ number: number; updatedAt: string }[]>;
  /** What has this number. Where an issue and a pull request can both have it, the pull request wins. */
  kindOf(number: number): Promise<"pull" | "issue" | null>;
  openPull(pull: NewPull): Promise<number>;
  /** Only a thorough read is sure to say `queued`. */
  readPull(number: number, depth?: Depth): Promise<Pull>;
  editPull(number: number, edit: { body?: string; target?: string; close?: true }): Promise<void>;
  /** Merges only if the pull request is still at `head`, by the first of `methods` that the repository allows. */
  mergePull(
    number: number,
    merge: { head: string; title: string; message: string; methods: MergeMethod[] },
  ): Promise<Merge>;
  /** Takes a pull request out of the forge's own queue, if it is there. */
  dequeuePull?(number: number): Promise<void>;
  /** For a forge whose queue wants the required statuses on commits of its own. */
  listMergeGroups?(target: string): Promise<MergeGroup[]>;

  /** Comments of every kind, oldest first, without those of a pending review. Only a thorough read is sure to say `resolved`. */
  listComments(pull: number, depth?: Depth): Promise<ForgeComment[]>;
  /** With `thread`, as a reply there. */
  postComment(on: Subject, body: string, thread?: string | null): Promise<void>;
  editComment(key: string, body: string): Promise<void>;
  /** Reacts to a comment, to show that Lazy has seen it. Idempotent. */
  acknowledge(key: string): Promise<void>;

  /** The latest run of each check, without Lazy's own status. */
  listChecks(commit: string): Promise<ForgeCheck[]>;
  readFailure(commit: string, check: ForgeCheck): Promise<CheckFailure>;
  setGate(commit: string, gate: Gate & { url: string }): Promise<void>;
  /** For a forge where a pending `lazy/accept` would hold up CI for ever, once Lazy is done with the pull request. */
  retireGate?(pull: number): Promise<void>;

  /** Comments on issues, not pull requests, that were written or edited since then. */
  listIssueComments(since: Date): Promise<IssueComment[]>;
  readIssue(number: number): Promise<Issue>;
  /** The names of the repository's labels. */
  listLabels(): Promise<string[]>;
  /** Without pull requests, oldest first. */
  listOpenIssues(label: string): Promise<Issue[]>;
  /** The comments on one issue, oldest first. */
  readIssueComments(number: number): Promise<ForgeComment[]>;
};
