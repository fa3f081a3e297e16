import { codeAt, codeOf, endOf, type Token, tokenize } from "../tokens";
import { skipsOfBody } from "./early-returns";
import { ALWAYS, type Language, type Outline, type Skip, skipAtCall, skipWhen } from "./outline";

const TEST = /^(Test|Fuzz|Example)(?!\p{Ll})/u;
const PLATFORM =
  /_(windows|darwin|plan9|js|wasm|android|ios|solaris|aix|\w{3,4}bsd|s390x|mips|arm|386)_test\.go$/;

/** Build constraints are comments above the package clause, or the end of the file's name. */
function constraints(path: string, text: string): Skip[] {
  const [head = ""] = text.split(/^package /m, 1);
  const constraint = /^\/\/(?:go:build| ?\+build) (.*)/m.exec(head)?.[1] ?? PLATFORM.exec(path)?.[1];
  if (!constraint) return [];
  return [/^(ignore|never|skip|disabled?)\b/.test(constraint) ? ALWAYS : skipWhen(constraint.slice(0, 200))];
}

/** A subtest with a fixed name, or a named row of a table: the bracket that holds it, and its name. */
function subtestAt(tokens: Token[], at: number): [bracket: number, name: number] | null {
  if (!/^[({]$/.test(codeAt(tokens, at))) return null;
  if (codeOf(tokens, at - 2, at + 3) === '. Run ( " , func') return [at, at + 1];
  const isRow = /^[{,] \{ (name|desc|description|testName|title) : " ,$/.test(codeOf(tokens, at - 1, at + 4));
  return isRow ? [at, at + 3] : null;
}

function outline(tokens: Token[], { path, text }: { path: string; text: string }): Outline {
  const { scopes, marks }: Outline = {
    scopes: [],
    marks: constraints(path, text).map((skip) => ({ at: -1, skip })),
  };
  for (let from = 0; from < tokens.length; from = endOf(tokens, from) + 1) {
    if (codeAt(tokens, from) !== "func") continue;
    const nameAt = codeAt(tokens, from + 1) === "(" ? endOf(tokens, from + 1) + 1 : from + 1;
    const [name, body] = [codeAt(tokens, nameAt), endOf(tokens, nameAt + 1) + 1];
    if (!TEST.test(name) || codeAt(tokens, body) !== "{") continue;
    const to = endOf(tokens, body);
    if (name === "TestMain") continue;
    scopes.push({ name, from, to, isTest: true, skips: skipsOfBody(tokens, body) });
    for (let at = body, endOfSubtest = -1; at < to; at++) {
      if (
        /^Skip(f|Now)?$/.test(codeAt(tokens, at)) &&
        /^(t|f|tb|\)) \. \w+ \($/.test(codeOf(tokens, at - 2, at + 1))
      )
        marks.push({ at, skip: skipAtCall(tokens, at) });
      if (codeAt(tokens, at) === "{" && at > body && codeOf(tokens, at - 4, at - 1) === "testing . T )")
        for (const skip of skipsOfBody(tokens, at)) marks.push({ at, skip });
      const subtest = at > endOfSubtest && subtestAt(tokens, at);
      if (!subtest) continue;
      endOfSubtest = endOf(tokens, at);
      scopes.push({
        name: tokens[subtest[1]]?.text ?? "",
        from: at,
        to: endOfSubtest,
        isTest: true,
        skips: [],
      });
    }
  }
  return { scopes, marks };
}

/** Whether a file has a `TestMain` that never runs the tests, which switches off all those of its package. */
export function hasIdleMain(path: string, text: string): boolean {
  if (!GO.holdsTests.test(path) || !text.includes("TestMain")) return false;
  const tokens = tokenize(text, "go");
  const name = tokens.findIndex((_, at) => codeOf(tokens, at - 1, at + 1) === "func TestMain (");
  if (name < 0) return false;
  const [parameter, body] = [codeAt(tokens, name + 2), endOf(tokens, name + 1) + 1];
  return !tokens.slice(body, endOf(tokens, body)).some(({ text }) => text === parameter);
}

export const GO: Language = {
  syntax: "go",
  holdsTests: /_test\.go$/,
  // Go's tools pass over names that begin with an underscore or a dot.
  isNamed: (path) => !/(^|\/)[_.]/.test(path),
  outline,
};
