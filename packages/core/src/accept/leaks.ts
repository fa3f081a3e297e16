import type { Reason } from "../errors";
import { neutralise } from "../text/harmless";
import { createMask } from "../text/mask";
import { nameSome } from "../text/name-some";

export type Secret = { name: string; value: string };

/** How often each secret occurs, by its name. */
export type Counts = Map<string, number>;

/**
 * A secret in a file or, if `path` is null, in a commit message. `commit` is set if only the history has it.
 */
export type Leak = { name: string; path: string | null; commit?: string };

const WINDOW_CHARS = 1024 ** 2;
/** Longer than any form of the longest secret. */
const OVERLAP_CHARS = 128 * 1024;

/**
 * Counts secrets in every encoding that masking knows, file by file. Write a file's bytes as latin1 chunks.
 */
export function secretCounter(secrets: Secret[]): { write(bytes: string): void; end(): Counts } {
  const masks = secrets.map(({ name, value }) => ({ name, mask: createMask([value]) }));
  const any = createMask(secrets.map(({ value }) => value));
  let counts: Counts = new Map();
  let window = "";
  let counted = 0;

  function count(): void {
    for (const { name, mask } of any.spansInBytes(window).length ? masks : []) {
      const found = mask.spansInBytes(window).filter(([, to]) => to > counted).length;
      if (found) counts.set(name, (counts.get(name) ?? 0) + found);
    }
    window = window.slice(-OVERLAP_CHARS);
    counted = window.length;
  }

  return {
    write(bytes) {
      window += bytes;
      if (window.length >= WINDOW_CHARS) count();
    },
    end() {
      count();
      const whole = counts;
      [counts, window, counted] = [new Map(), "", 0];
      return whole;
    },
  };
}

/**
 * The secrets that a file has more often than before.
 * The task may edit or move those that were already there. A merge may have as many as its parents together.
 */
export function addedSecrets(now: Counts, before: Counts[]): string[] {
  const had = (name: string) => before.reduce((sum, counts) => sum + (counts.get(name) ?? 0), 0);
  return [...now].flatMap(([name, count]) => (count > had(name) ? [name] : []));
}

export function describeLeak({ name, path, commit }: Leak): string {
  const short = commit?.slice(0, 7);
  if (path === null) return `${name} in the message of ${short}`;
  return `${name} in ${neutralise(path)}${short ? ` at ${short}` : ""}`;
}

/** The locations go on a second line, because a pull request shows only the first line of a reason. */
const where = (leaks: Leak[]): string => `\nFound: ${nameSome(leaks.map(describeLeak))}.`;

export function secretInFiles(leaks: Leak[]): Reason {
  return {
    code: "secret",
    message: `It would give away a secret of the project. Have the agent take it out; only a person may override this.${where(leaks)}`,
  };
}

/** A pull request pushes every commit to the origin, while an accept without one leaves such commits behind. */
export function secretInHistory(leaks: Leak[], isPushed: boolean): Reason {
  const found = "Its earlier commits hold a secret of the project.";
  return isPushed
    ? {
        code: "secret",
        message: `${found} A push would give it away, so have the agent rewrite them; only a person may override this.${where(leaks)}`,
      }
    : {
        code: "secret_in_history",
        message: `${found} An accept lands none of it, but they cannot be pushed.${where(leaks)}`,
      };
}
