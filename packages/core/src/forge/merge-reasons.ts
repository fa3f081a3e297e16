import type { Reason } from "../errors";
import { nameSome } from "../text/name-some";
import type { Mergeability, Requirement } from "./facts";
import type { ForgeWords } from "./words";

type Message = (words: ForgeWords) => string;

const UNMET_MESSAGES = {
  review: ({ name, pull }) => `${name} requires an approving review of its ${pull}. Ask for one.`,
  changes: ({ name }) =>
    `A reviewer has asked for changes on ${name}. Get their approval, or have that review dismissed.`,
  signatures: ({ name, pull }) =>
    `${name} requires signed commits, and cannot verify one in its ${pull}. Set git.sign, and add the project's signing key on ${name}. Commits that are pushed already are not signed again.`,
  threads: ({ name }) =>
    `A thread of its review is open, and ${name} wants each one resolved. Resolve it there.`,
} satisfies Record<Exclude<Requirement["kind"], "check">, Message>;

const BLOCKER_MESSAGES: Partial<Record<Mergeability, Message>> = {
  draft: ({ name, pull }) => `Its ${pull} is a draft. Mark it ready for review on ${name}.`,
  behind: ({ name, pull }) => `${name} wants its ${pull} up to date with the target. Sync it.`,
  conflict: ({ name, pull }) => `${name} finds that its ${pull} conflicts with the target. Sync it.`,
  blocked: ({ name, pull }) => `A rule on ${name} holds its ${pull}. Open that to see what it lacks.`,
  unresolved: UNMET_MESSAGES.threads,
};

function unmetMessages(words: ForgeWords, unmet: Requirement[]): string[] {
  const checks = unmet.flatMap((one) => (one.kind === "check" ? one.name : []));
  const named = `the ${checks.length > 1 ? "checks" : "check"} ${nameSome(checks)}`;
  return [
    ...(checks.length ? [`${words.name} requires ${named} to pass on its ${words.pull}.`] : []),
    ...unmet.flatMap(({ kind }) => (kind === "check" ? [] : UNMET_MESSAGES[kind](words))),
  ];
}

export function pullBlockers(
  words: ForgeWords,
  mergeability: Mergeability,
  unmet: Requirement[] = [],
): Reason[] {
  const general = BLOCKER_MESSAGES[mergeability]?.(words);
  if (!general) return [];
  const messages = mergeability === "blocked" && unmet.length ? unmetMessages(words, unmet) : [general];
  return messages.map((message) => ({ code: "pull_held", message }));
}

export function targetProtected({ name, pull }: ForgeWords, target: string): Reason {
  return {
    code: "target_protected",
    message: `${target} is protected on ${name}. Submit the task as a ${pull} instead.`,
  };
}

export function pullClosed({ name, pull }: ForgeWords): Reason {
  return {
    code: "pull_closed",
    message: `Its ${pull} has been closed on ${name}. Reopen the task, and submit it again.`,
  };
}

export function pullUnpushed({ pull }: ForgeWords): Reason {
  return { code: "unpushed", message: `Its latest commits are not on its ${pull} yet.` };
}

export function pullMoved({ pull }: ForgeWords): Reason {
  return { code: "head_moved", message: `Someone has just pushed to its ${pull}. Read the changes again.` };
}

export function mergeRefused({ name, pull }: ForgeWords, detail: string): Reason {
  return { code: "merge_refused", message: `${name} did not merge the ${pull}: ${detail}` };
}

const IN_FORGE_QUEUE = "in_forge_queue";

export function inForgeQueue({ name, pull }: ForgeWords): Reason {
  return {
    code: IN_FORGE_QUEUE,
    message: `Its ${pull} waits in ${name}'s merge queue, which runs its own checks and then merges it.`,
  };
}

/** Whether these are the reasons of an accept that waits in the forge's own queue. */
export function isInForgeQueue(reasons: Reason[]): boolean {
  return reasons.some(({ code }) => code === IN_FORGE_QUEUE);
}

export function leftForgeQueue(words: ForgeWords, why: string | undefined): Reason {
  const reason = why ? ` (${why})` : "";
  return mergeRefused(
    words,
    `It was removed from the merge queue${reason}. Look at it there, then accept again.`,
  );
}
