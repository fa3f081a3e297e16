import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { skipsOfBody } from "./early-returns";
import {
  ALWAYS,
  type Language,
  type Outline,
  runtimeSkip,
  type Skip,
  skipsOfBranch,
  skipWhen,
} from "./outline";

const OPENER = /^(?:[xf]?(?:it|describe)|x?(?:test|specify|context)|suite|(?:it|test|describe)[A-Z]\w*)$/;
const SUITE = /describe|context|suite/;
const MODIFIER =
  /^(describe|concurrent|sequential|serial|parallel|shuffle|only|skip|todo|fixme|ignore|fails?|failing)$/;
const SKIPPING = /^(skip|todo|fixme|ignore|fails?|failing)$/;
/** These take a table or a condition, and return the function that takes the title. */
const CURRIED = /^(each|for|prop|skipIf|runIf|todoIf|if)$/;
const FOCUS: Skip = { when: [], isFocus: true };

type Call = { open: number; isSuite: boolean; skips: Skip[] };

/** Reads `it`, `describe.skip.each([…])` and the like, up to the bracket that holds the title. */
function readCall(tokens: Token[], start: number): Call | null {
  const name = codeAt(tokens, start);
  if (name === "(") {
    // `(isWindows ? it.skip : it)("title", …)`
    const open = endOf(tokens, start) + 1;
    const code = codeAt(tokens, open) === "(" ? codeOf(tokens, start, open - 1) : "";
    const [, condition, chosen = ""] = /^\((.*)\? ((?:it|test|describe) [^?]*)\)$/.exec(code) ?? [];
    return condition ? { open, isSuite: SUITE.test(chosen), skips: [skipWhen(condition)] } : null;
  }
  const isMember =
    codeAt(tokens, start - 1) === "." && !/^(Deno|t|tap|QUnit)$/.test(codeAt(tokens, start - 2));
  if (!OPENER.test(name) || isMember || codeAt(tokens, start - 1) === "function") return null;
  const skips = name.startsWith("x") ? [ALWAYS] : name.startsWith("f") ? [FOCUS] : [];
  // `itOnLinux` is a project's own guard.
  if (/[A-Z]/.test(name)) skips.push(skipWhen(name));
  let [at, isSuite] = [start + 1, SUITE.test(name)];
  while (codeAt(tokens, at) === ".") {
    const modifier = codeAt(tokens, at + 1);
    at += 2;
    if (CURRIED.test(modifier)) {
      if (/if$/i.test(modifier)) skips.push(skipWhen(codeOf(tokens, at, endOf(tokens, at))));
      at = endOf(tokens, afterTypes(tokens, at)) + 1;
    } else if (!MODIFIER.test(modifier)) return null;
    if (SKIPPING.test(modifier)) skips.push(ALWAYS);
    if (modifier === "only") skips.push(FOCUS);
    isSuite ||= modifier === "describe";
  }
  at = afterTypes(tokens, at);
  return codeAt(tokens, at) === "(" ? { open: at, isSuite, skips } : null;
}

/** Steps over the type arguments in `it.each<Row>(…)`. */
function afterTypes(tokens: Token[], from: number): number {
  if (codeAt(tokens, from) !== "<") return from;
  for (let at = from, steps = 0; steps < 30; at = endOf(tokens, at) + 1, steps++)
    if (codeAt(tokens, at) === ">" && /^[("]$/.test(codeAt(tokens, at + 1))) return at + 1;
  return from;
}

/** Where each argument begins. */
function argumentsOf(tokens: Token[], open: number): number[] {
  const starts: number[] = [];
  for (let at = open + 1; at < endOf(tokens, open); at = endOf(tokens, at) + 1)
    if (at === open + 1 || codeAt(tokens, at - 1) === ",") starts.push(at);
  return starts;
}

/** `{ skip: true }`, as Node's runner and Vitest take it. */
function skipsOfOptions(tokens: Token[], brace: number): Skip[] {
  if (codeAt(tokens, brace) !== "{") return [];
  const code = codeOf(tokens, brace, endOf(tokens, brace));
  const [, key, value = ""] = /[{,] (skip|todo|only|fails) :((?! false)[^,]*)/.exec(code) ?? [];
  return key ? [key === "only" ? FOCUS : skipWhen(value)] : [];
}

/** The conditions of the branches that a test or suite is declared in. */
function skipsOfPlace(tokens: Token[], start: number): Skip[] {
  const skips: Skip[] = [];
  if (codeOf(tokens, start - 2, start - 1) === "& &") skips.push(...skipsOfBranch(codeAt(tokens, start - 3)));
  for (let at = start, depth = 0; at > 0 && depth < 5; at = tokens[at]?.parent ?? -1, depth++) {
    if (at !== start && codeAt(tokens, at) !== "{") break;
    const open = codeAt(tokens, at - 1) === ")" ? (tokens[at - 1]?.parent ?? -1) : -1;
    if (codeAt(tokens, open - 1) === "if") skips.push(...skipsOfBranch(codeOf(tokens, open, at - 1)));
    else if (codeAt(tokens, at - 1) === "else") skips.push(skipWhen("else"));
  }
  return skips;
}

function outline(tokens: Token[]): Outline {
  const { scopes, marks }: Outline = { scopes: [], marks: [] };
  let endOfTest = -1;
  for (let at = 0; at < tokens.length; at++) {
    const code = codeAt(tokens, at);
    if (/^(skip|todo)$/.test(code) && /^(this|t|ctx|context) \. \w+ \($/.test(codeOf(tokens, at - 2, at + 1)))
      marks.push({ at, skip: runtimeSkip(tokens, at - 2, at + 1) });
    const call = readCall(tokens, at);
    if (!call) continue;
    const { open, isSuite, skips } = call;
    const to = endOf(tokens, open);
    const [title = to, second, ...rest] = argumentsOf(tokens, open);
    const last = rest.at(-1) ?? second;
    const hasFunction = [second, ...rest].some(
      (start) => start && /^(async|function|\(|\w+ = >)/.test(codeOf(tokens, start, start + 2)),
    );
    const isTitled = codeAt(tokens, title) === '"';
    if (!hasFunction && (!isTitled || /[A-Z]/.test(code) || at < endOfTest)) {
      // Playwright's `test.skip(condition, "why")`.
      if (code === "test" && skips.includes(ALWAYS)) marks.push({ at, skip: runtimeSkip(tokens, at, open) });
      continue;
    }
    const options = second ? skipsOfOptions(tokens, second) : [];
    if (at < endOfTest) {
      if (!/[A-Z]/.test(code)) marks.push(...[...skips, ...options].map((skip) => ({ at, skip })));
      continue;
    }
    // With no function, a test is pending.
    const pending = last || skips.length || isSuite ? [] : [ALWAYS];
    const body = tokens[to - (codeAt(tokens, to - 1) === "," ? 2 : 1)]?.parent ?? open;
    scopes.push({
      name: isTitled
        ? (tokens[title]?.text ?? "")
        : codeOf(tokens, title, (second ?? to) - 2).replaceAll(" ", ""),
      from: at,
      to,
      isTest: !isSuite,
      skips: [...skips, ...options, ...pending, ...skipsOfPlace(tokens, at), ...skipsOfBody(tokens, body)],
    });
    if (!isSuite) endOfTest = to;
    at = open;
  }
  return { scopes, marks };
}

const NAMED = /(^|[./_-])(test|spec|cy|e2e)(-d)?\.[cm]?[jt]sx?$|(^|\/)__tests__\//;
const SET_ASIDE =
  /(^|\/)([_.][^/]*|([^/]*[_.-])?(disabled?|skip(ped)?|ignored?|excluded?|old|off|archived?|attic|backup|bak|broken|failing|flaky|quarantined?|pending|todo|wip|unused|obsolete|manual|helpers?|support)([_.-]tests?)?)\//i;

export const JAVASCRIPT: Language = {
  syntax: "javascript",
  holdsTests: /^(?=.*\.[cm]?[jt]sx?$)(?:.*[./_-])?(?:tests?|spec|specs|cy|e2e|__tests__)[./-]/s,
  isNamed: (path) => NAMED.test(path),
  // A file that only its folder marks as a test is not found in every subfolder.
  isStranded: (path) => !NAMED.test(path) && SET_ASIDE.test(path),
  outline,
};
