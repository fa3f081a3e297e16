import { codeOf, endOf, type Syntax, type Token } from "../tokens";

/** What keeps a test from running, or from failing. */
export type Skip = {
  /** The words of its condition. With none, it always applies. */
  when: string[];
  /** A `.only`, which skips all other tests. */
  isFocus?: boolean;
};

/** A test, or a suite, class or module of them: the tokens from `from` to `to`. */
export type Scope = {
  name: string;
  from: number;
  to: number;
  isTest: boolean;
  skips: Skip[];
  /** Runners would not look for tests under this name, though another suite may inherit them. */
  isMisnamed?: boolean;
};

/** A file's scopes in the order that they begin. A mark skips the innermost scope around it, or else the file. */
export type Outline = { scopes: Scope[]; marks: { at: number; skip: Skip }[] };

export type Language = {
  syntax: Syntax;
  /** The files that may hold tests. */
  holdsTests: RegExp;
  /** Those among them that a runner finds by their name. */
  isNamed: (path: string) => boolean;
  /** Whether a file lies where no runner reaches it. `modules` are those that the changed files name. */
  isStranded?: (path: string, modules: Set<string>) => boolean;
  outline: (tokens: Token[], file: { path: string; text: string }) => Outline;
};

export const ALWAYS: Skip = { when: [] };

const NO_CONDITION = /^(if|true|false|[01]|not|reason|strict|condition|cfg|any|all|test)$/i;

/** A condition that is a constant is none. */
export function skipWhen(code: string): Skip {
  return { when: (code.match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !NO_CONDITION.test(word)) };
}

/** The code on a token's line, before it. */
function lineBefore(tokens: Token[], at: number): string {
  let from = at;
  while (at - from < 40 && from > 0 && tokens[from - 1]?.line === tokens[at]?.line) from--;
  return codeOf(tokens, from, at - 1);
}

/** A call that skips, in a language with braces: it has the condition of the branch that it is in. */
export function skipAtCall(tokens: Token[], at: number): Skip {
  const block = tokens[at]?.parent ?? -1;
  const header = block < 0 ? "" : lineBefore(tokens, block);
  const branch = /\b(if|else|catch|switch|select|case)\b.*|^\)$|.*(&|\|) $/;
  const guard = branch.exec(`${lineBefore(tokens, at)} `) ?? branch.exec(header);
  return guard ? skipWhen(guard[0] === ")" ? "multiline" : guard[0]) : ALWAYS;
}

/** A call that skips under the condition in its brackets, at `open`, or else under that of its branch. */
export function runtimeSkip(tokens: Token[], at: number, open: number): Skip {
  const { when } = skipWhen(codeOf(tokens, open, endOf(tokens, open)));
  return when.length ? { when } : skipAtCall(tokens, at);
}

/** What being declared in a branch does to a test. */
export function skipsOfBranch(condition: string): Skip[] {
  const skip = skipWhen(condition);
  return skip.when.length > 0 || /\b(false|0)\b/i.test(condition) ? [skip] : [];
}

/** Has a condition, so that it counts only against a test that had a body before. */
export const EMPTIED: Skip = { when: ["emptied"] };
