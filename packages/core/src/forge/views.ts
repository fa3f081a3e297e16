import type { CheckState, ForgeComment, Mergeability } from "./facts";
import type { ForgeWords } from "./words";

// Outside programs rely on this JSON: add fields, change none.

/**
 * A pull request is `opening` until the forge has it, and `refused` if the forge would not open it.
 * An adopted one is `released` if its task ended while it was open.
 */
export type PullState = "opening" | "open" | "closed" | "merged" | "refused" | "released";

export type AdoptionView = {
  /** The person's branch. */
  branch: string;
  /** The pull request's number, if there was one to adopt. */
  pull: number | null;
  /** What its forge writes before that number. */
  mark: string;
  /** The login of the pull request's author, or else the author of the branch's first commit. */
  from: string;
  /** The branch's tip when it was adopted. */
  head: string;
  /** False once the task goes on with a branch of its own. */
  followed: boolean;
  /** The task has commits that the followed branch lacks. */
  unpushed: boolean;
};

export type AdoptableView = {
  /** Null if the project is connected to no forge. */
  forge: string | null;
  /** Newest first. */
  pulls: { number: number; url: string; title: string; author: string; branch: string; target: string }[];
};

export type PullCommentView = {
  id: string;
  kind: ForgeComment["kind"];
  author: string;
  body: string;
  url: string;
  path: string | null;
  line: number | null;
  created_at: string;
  /** Why the comment does not reach the agent. */
  ignored: string | null;
  delivered_in_turn: number | null;
  answered: boolean;
};

export type PullView = {
  forge: ForgeWords;
  number: number | null;
  url: string | null;
  state: PullState;
  /** The head as the forge has it. */
  head: string | null;
  mergeability: Mergeability;
  checks: { name: string; state: CheckState; url: string | null }[];
  /** Oldest first. */
  comments: PullCommentView[];
  /** Why Lazy cannot update the pull request. */
  problem: string | null;
  read_at: string | null;
};

export type DeliveryView = {
  id: string;
  event: string;
  /** The code of the task that the delivery was about. */
  task: string | null;
  /** What the delivery led to, or why it led to nothing. Null until it has been processed. */
  outcome: string | null;
  received_at: string;
};

/** For people: how to make the project's token, the token that links a login, and the webhook. */
export type ForgeAdvice = { token: string; login: string; webhook: string };

export type ConnectionView = {
  connection: {
    forge: string;
    words: ForgeWords;
    api_url: string;
    repository: string;
    url: string;
    by: "app" | "token";
    writes_as: string;
    /** The login that the caller has linked on this forge. */
    your_login: string | null;
    /** What the last connect found that Lazy may not do, each with its remedy. */
    will_not_work: string[];
    problem: string | null;
  } | null;
  /** The forges to choose from. */
  forges: (ForgeWords & { id: string; advice: ForgeAdvice })[];
  /** The one that the origin's host is known to have. */
  likely_forge: string | null;
  can_administer: boolean;
  webhook: { url: string; events: readonly string[] };
  poll_seconds: number;
  /** Newest first. */
  deliveries: DeliveryView[];
};

export type LoginView = {
  api_url: string;
  /** Null if none of the person's projects is connected to it any more. */
  forge: string | null;
  /** How to make a token that proves the login. */
  advice: string | null;
  login: string | null;
};
