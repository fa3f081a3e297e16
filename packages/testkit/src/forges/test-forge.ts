import type { Files } from "../repositories";

// What people and machines do on a forge, in terms that fit all three. The contract suite knows a forge only by this.

export type Subject = { pull: number } | { issue: number };

export type SeenComment = {
  author: string;
  body: string;
  /** The file of a line comment, or of the thread that a reply is in. */
  path: string | null;
  hasReaction: boolean;
};

/** `ana`, `ben` and `lazy` may write to it, and `eve` may only read. Its default branch is `main`. */
export type TestRepository = {
  /** As the forge's API names it. */
  name: string;
  cloneUrl: string;
  addWebhook(hook: { url: string; secret: string }): Promise<void>;
  /** Nobody may push to the branch, and a merge into it needs these checks. */
  protect(branch: string, checks: string[]): Promise<void>;

  /** A commit of ben's. A new branch starts from `main`. */
  push(branch: string, files: Files): Promise<string>;
  /** Runs git in the forge's own copy of the repository, to read it. */
  git(...args: string[]): Promise<string>;

  openPull(login: string, pull: { branch: string; title: string; body?: string }): Promise<number>;
  readPull(number: number): Promise<{ state: "open" | "closed" | "merged"; body: string; isDraft: boolean }>;
  /** Squashes, with the forge's own button. */
  merge(login: string, number: number): Promise<void>;
  close(login: string, number: number): Promise<void>;

  openIssue(login: string, issue: { title: string; body: string; labels?: string[] }): Promise<number>;
  isIssueOpen(number: number): Promise<boolean>;

  comment(login: string, on: Subject, body: string): Promise<{ edit(body: string): Promise<void> }>;
  /** A pending review has not been sent yet. */
  review(
    login: string,
    number: number,
    review: { body?: string; lines: { path: string; line: number; body: string }[]; isPending?: boolean },
  ): Promise<void>;
  /** All that has been sent, oldest first. */
  comments(on: Subject): Promise<SeenComment[]>;

  /** With a `log` it is a job of the forge's own CI, where the test can have one. Else it is a commit status. */
  check(
    commit: string,
    check: { name: string; state: "pending" | "passed" | "failed"; description?: string; log?: string },
  ): Promise<void>;
  /** The state of `lazy/accept`. */
  gate(commit: string): Promise<"pending" | "passed" | "failed" | null>;
};

export type Delivery = { url: string; headers: Record<string, string>; body: string };

export type TestForge = {
  /** As `--forge` names it. */
  kind: string;
  url: string;
  hasLogs: boolean;
  /** Each request or reply that the forge's published description does not allow. */
  faults: string[];
  /** Answers in the forge's place, as in an outage. */
  interfere: ((method: string, path: string) => Response | null | false) | null;
  /** Called with each webhook, signed as the forge signs it. By default it is sent. */
  post: (delivery: Delivery) => void;
  /** Resolves once the forge has called `post` for all that has happened. */
  idle(): Promise<void>;
  tokenFor(login: string, options?: { readOnly?: boolean }): Promise<string>;
  addRepository(files: Files): Promise<TestRepository>;
  close(): Promise<void>;
};
