// What Lazy knows of a forge, in words that fit any of them.

/** `id` outlives a change of login. */
export type Account = { id: string; login: string; isBot: boolean };

export type Repository = { id: string; name: string; cloneUrl: string; webUrl: string };

/** What the forge's own rules say of a merge. `unknown` means that it is still working that out. */
export type Mergeability = "ready" | "unknown" | "conflict" | "draft" | "behind" | "blocked";

export type Pull = {
  number: number;
  url: string;
  state: "open" | "closed" | "merged";
  body: string;
  branch: string;
  head: string;
  target: string;
  /** The commit of the target that the forge last compared it with. */
  targetHead: string;
  mergeability: Mergeability;
  merged: { commit: string | null; by: Account | null } | null;
};

export type ForgeComment = {
  /** Unique across kinds, whose ids can collide. */
  key: string;
  kind: "conversation" | "line" | "review" | "issue";
  author: Account;
  body: string;
  url: string;
  createdAt: string;
  /** Of a line comment. `thread` is the id that a reply must name. */
  place: { path: string; line: number | null; hunk: string; thread: string } | null;
};

/** `skipped` neither passed nor failed, as when it was cancelled. */
export type CheckState = "pending" | "passed" | "failed" | "skipped";

export type ForgeCheck = { key: string; name: string; state: CheckState; url: string | null };

export type CheckFailure = { name: string; summary: string; annotations: string[]; log: string };

/** Lazy's own status on a head, which a team can make the forge's merge button obey. */
export type Gate = { state: "pending" | "passed" | "failed"; description: string };

export const GATE_NAME = "lazy/accept";

/** What a delivery points at. It is only a hint to read that again. */
export type Hint = {
  repositoryId: string;
  /** The event and its action, for people to read. */
  event: string;
  about: { pull: number } | { commit: string } | { issue: number } | { nothing: string };
  /** The key of the comment that it tells of. */
  comment: string | null;
};
