import { LazyError } from "../errors";
import type { Account, ForgeComment } from "./facts";
import { addressesLazy } from "./outside-text";
import type { AdoptionView, PullView } from "./views";
import { type ForgeWords, pullHeading, USUAL_WORDS } from "./words";

/** `branches` are the names that the text may stand for, the likeliest first. */
export type Wanted = { number: number } | { branches: string[] };

const PULL_PATH = /^\/(?:-\/)?(?:pulls?|merge_requests|issues)\/(\d{1,9})(?:\/|$)/;

/** Reads `12`, `#12`, `!12`, a pull request's URL or a branch. `webUrl` is the repository's page, if it has a forge. */
export function readWanted(text: string, webUrl: string | null, words = USUAL_WORDS): Wanted {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  if (url) return { number: numberInUrl(url, webUrl, words) };
  const digits = /^[#!]?(\d{1,9})$/.exec(text)?.[1];
  if (digits && webUrl) return { number: Number(digits) };
  return { branches: [text, text.replace(/^(?:refs\/heads|origin)\//, "")] };
}

function numberInUrl(url: URL, webUrl: string | null, { pull }: ForgeWords): number {
  if (!webUrl)
    throw new LazyError(
      "invalid",
      "This project is connected to no forge, so it has no pull requests. Give the branch's name, or have an admin connect it.",
    );
  const home = new URL(webUrl);
  const path = url.pathname.toLowerCase();
  const isHere = url.host === home.host && path.startsWith(home.pathname.toLowerCase());
  const digits = isHere && PULL_PATH.exec(path.slice(home.pathname.length))?.[1];
  if (digits) return Number(digits);
  throw new LazyError(
    "invalid",
    `That is not the address of a ${pull} of ${webUrl}. Give one that is, or choose the project that it belongs to.`,
  );
}

const ANSWERED = "It was answered before Lazy adopted the work.";
const WITHDRAWN = "Its review was dismissed, or its author has approved since.";
const RESOLVED = "Its thread was resolved before Lazy adopted the work.";
const AUTHORS = "The work's author wrote it before Lazy adopted it.";

/**
 * The comments that need no answer when a pull request is adopted, by key, each with the reason.
 * `comments` are oldest first.
 */
export function settledComments(
  comments: ForgeComment[],
  author: Account,
  isLazysAnswer: (comment: ForgeComment) => boolean,
): Map<string, string> {
  const settled = new Map<string, string>();
  // The conversation and the reviews' own texts are one thread, with no id.
  const answered = new Set<string | null>();
  for (const comment of comments.toReversed()) {
    const { key, standing, thread } = comment;
    if (isLazysAnswer(comment)) answered.add(thread);
    else if (addressesLazy(comment.body)) continue;
    else if (comment.author.id === author.id) {
      settled.set(key, AUTHORS);
      answered.add(thread);
    } else if (standing === "withdrawn") settled.set(key, WITHDRAWN);
    else if (standing === "resolved") settled.set(key, RESOLVED);
    else if (answered.has(thread) && standing !== "asks_for_changes") settled.set(key, ANSWERED);
  }
  return settled;
}

export function describeAdoption({ pull, mark, branch, from }: AdoptionView): string {
  return `${pull ? `${mark}${pull} (${branch})` : branch} from ${from}`;
}

/** The branch that people know a task by. */
export function shownBranch(task: { adopted: AdoptionView | null; branch: string | null }): string | null {
  return task.adopted?.followed ? task.adopted.branch : task.branch;
}

/** What a close leaves alone. Null for a task that follows nobody's branch. */
export function leftByClose({
  adopted,
  pull_request: pull,
}: {
  adopted: AdoptionView | null;
  pull_request: PullView | null;
}): string | null {
  if (!adopted?.followed) return null;
  return pull?.state === "open" || pull?.state === "released"
    ? `${pullHeading(pull.forge)} ${pull.forge.mark}${pull.number} stays open, and ${adopted.branch} keeps what was pushed to it. Lazy stops following them.`
    : `The branch ${adopted.branch} stays as it is, and Lazy stops following it.`;
}
