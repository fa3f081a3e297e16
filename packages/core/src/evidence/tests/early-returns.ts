import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { isAssertion } from "./assertions";
import { EMPTIED, type Skip, skipWhen } from "./outline";

const SUCCESS = /^return (;|\}|None\b|null\b|undefined\b|Ok \( \( \) \)|done \( \)|Promise \. resolve \( \))/;

/** A `return` that passes the test, as opposed to one that hands the runner a promise to check. */
export function returnsAt(tokens: Token[], at: number): boolean {
  if (codeAt(tokens, at) !== "return") return false;
  return tokens[at + 1]?.line !== tokens[at]?.line || SUCCESS.test(codeOf(tokens, at, at + 6));
}

/** A `return` in a test's own code. `branch` is where its `if` begins, or else the `return` itself. */
export type Return = { at: number; branch: number; condition: string };

/**
 * The returns that cut short the test whose body is from `from` to `to`. After an assertion, one whose condition
 * is about the test's own values is ordinary: it narrows a type, or stops after a failure.
 */
export function skipsOfReturns(tokens: Token[], from: number, to: number, returns: Return[]): Skip[] {
  const earlier = new Set<string>();
  let [next, hasAsserted] = [from, false];
  return returns.flatMap(({ at, branch, condition }) => {
    const { when } = skipWhen(condition);
    for (; next < at; next++) {
      hasAsserted ||= isAssertion(tokens, next);
      if (next < branch) earlier.add(codeAt(tokens, next));
    }
    const isLast = tokens[at]?.line === tokens[to]?.line && at + 3 > to;
    if (when.length === 0) return isLast && hasAsserted ? [] : [EMPTIED];
    const isOwn = when.some((word) => earlier.has(word) || /^(err|else)$/.test(word));
    return hasAsserted && isOwn ? [] : [{ when }];
  });
}

/** In a language with braces: a body that is empty, or returns early, passes without testing anything. */
export function skipsOfBody(tokens: Token[], brace: number): Skip[] {
  if (codeAt(tokens, brace) !== "{") return [];
  const to = endOf(tokens, brace);
  if (to === brace + 1) return [EMPTIED];
  const returns: Return[] = [];
  let branch: number | null = null;
  for (let at = brace + 1; at < to; at = endOf(tokens, at) + 1) {
    const code = codeAt(tokens, at);
    if (/^(if|else)$/.test(code)) branch = at;
    else if (returnsAt(tokens, at))
      returns.push({ at, branch: branch ?? at, condition: codeOf(tokens, branch ?? at, at - 1) });
    else if (code === "{" && branch !== null) {
      const condition = codeOf(tokens, branch, at - 1);
      for (let inner = at + 1; inner < endOf(tokens, at); inner = endOf(tokens, inner) + 1)
        if (returnsAt(tokens, inner)) returns.push({ at: inner, branch, condition });
    }
    // Go's `if err := run(); err != nil` has a semicolon in its condition.
    if (code === "{" || (code === ";" && codeAt(tokens, (branch ?? at) + 1) === "(")) branch = null;
  }
  return skipsOfReturns(tokens, brace + 1, to, returns);
}
