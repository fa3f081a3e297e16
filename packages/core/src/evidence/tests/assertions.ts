import { codeAt, codeOf, endOf, type Token } from "../tokens";

const ASSERTING =
  /^(_?assert|expect(?!ed)|check|debug_assert|prop_assert)|^(should|raises|warns|fail|panic)$/i;
/** The methods of a test's context, in Go, AVA and tap, and of testify's `require`. */
const ON_CONTEXT =
  /^(require \. [A-Z]|t \. (Error|Fatal|Fail|is|not|true|false|ok|same|match|like|throws|rejects|snapshot|\w*[eE]qual))/;
/** An assertion about a constant, such as `assert True` or `expect(1).toBe(1)`. */
const VACUOUS = /^\w+ (?:\. \w+ )?(?:! )?(?:True\b|\( (?:t , )?(?:true|True|1)(?: , (?:true|True|1))? \))/;

export function isAssertion(tokens: Token[], at: number): boolean {
  if (tokens[at]?.kind !== "word") return false;
  const name = codeAt(tokens, at);
  const isUsed = name === "assert" || /^[(.!<]$/.test(codeAt(tokens, at + 1));
  if (!isUsed || !(ASSERTING.test(name) || /^(t|require)$/.test(name))) return false;
  const code = codeOf(tokens, at, at + 10);
  // Rust's `.expect("why")` only unwraps a value.
  if (codeAt(tokens, at - 1) === "." && code.startsWith('expect ( " )')) return false;
  return (ASSERTING.test(name) || ON_CONTEXT.test(code)) && !VACUOUS.test(code);
}

/** The last token of the `if (false)` branch that begins here, if one does. */
function endOfDeadBranch(tokens: Token[], at: number): number | null {
  if (codeAt(tokens, at) !== "if") return null;
  const [header] = /^if (\( )?(false|False|0)( \))? [{:]/.exec(codeOf(tokens, at, at + 4)) ?? [];
  if (!header) return null;
  let last = at + header.split(" ").length - 1;
  if (header.endsWith("{")) return endOf(tokens, last);
  while ((tokens[last + 1]?.column ?? -1) > (tokens[at]?.column ?? 0)) last = endOf(tokens, last + 1);
  return last;
}

/** The assertions that can run, among the tokens from `from` to `to`. */
export function countAssertions(tokens: Token[], from: number, to: number): number {
  let count = 0;
  for (let at = from; at <= to; at = (endOfDeadBranch(tokens, at) ?? at) + 1)
    if (isAssertion(tokens, at)) count++;
  return count;
}
