import { isForeign } from "../diff-file";
import { type Token, tokenize } from "../tokens";
import { GO } from "./go";
import { JAVA } from "./java";
import { JAVASCRIPT } from "./javascript";
import type { Language, Scope, Skip } from "./outline";
import { PYTHON } from "./python";
import { RUST } from "./rust";

export type TestCase = {
  path: string;
  name: string;
  /** The name of the innermost suite around it. */
  suite: string;
  /** The test that it is a subtest of. */
  parent: TestCase | null;
  /** The names and values in its code, without its title. */
  words: string[];
  /** Its own, and those of all that is around it. */
  skips: Skip[];
  /** A runner finds it by the names of its file and its class. */
  isNamed: boolean;
};

const LANGUAGES = [JAVASCRIPT, PYTHON, GO, RUST, JAVA];
const SKIPS_KEPT = 20;

function languageOf(path: string): Language | undefined {
  return isForeign(path) ? undefined : LANGUAGES.find(({ holdsTests }) => holdsTests.test(path));
}

export const mayHoldTests = (path: string): boolean => languageOf(path) !== undefined;

function wordsOf(tokens: Token[], { from, to, name }: Scope): string[] {
  const words = tokens.slice(from, to + 1).flatMap(({ kind, text }) => (kind === "sign" ? [] : text));
  const title = words.indexOf(name);
  return words.filter((_, at) => at !== title);
}

/** The tests in a file, in their order. */
export function readTests(path: string, text: string): TestCase[] {
  const language = languageOf(path);
  if (!language || !/test|it|specify|Fuzz|Example/i.test(text)) return [];
  const tokens = tokenize(text, language.syntax);
  const { scopes, marks } = language.outline(tokens, { path, text });
  const file: Scope = {
    name: "",
    from: -1,
    to: Infinity,
    isTest: false,
    skips: [],
    isMisnamed: !language.isNamed(path),
  };

  const outers = new Map<Scope, Scope>();
  const open = [file];
  const events = [...scopes.map((scope) => ({ at: scope.from, scope })), ...marks];
  for (const event of events.sort((one, other) => one.at - other.at)) {
    while ((open.at(-1) ?? file).to < event.at) open.pop();
    const outer = open.at(-1) ?? file;
    if ("skip" in event) outer.skips.push(event.skip);
    else {
      outers.set(event.scope, outer);
      open.push(event.scope);
    }
  }

  const tests = new Map<Scope, TestCase>();
  for (const [scope, outer] of outers) {
    scope.skips = [...outer.skips.slice(0, SKIPS_KEPT), ...scope.skips.slice(0, SKIPS_KEPT)].slice(
      -SKIPS_KEPT,
    );
    scope.isMisnamed ||= outer.isMisnamed ?? false;
    if (!scope.isTest) continue;
    tests.set(scope, {
      path,
      name: scope.name,
      suite: outer.name,
      parent: tests.get(outer) ?? null,
      words: wordsOf(tokens, scope),
      skips: scope.skips,
      isNamed: !scope.isMisnamed,
    });
  }
  return [...tests.values()];
}
