import { isForeign } from "../diff-file";
import { codeAt, type Token, tokenize } from "../tokens";
import { countAssertions, isAssertion } from "./assertions";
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
  /** Those of its words that are strings, numbers or booleans. */
  literals: Set<string>;
  /** The literals before its first assertion. */
  inputs: Set<string>;
  /** Those of its words that it calls. */
  calls: Set<string>;
  assertions: number;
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

export const isStranded = (path: string, modules: Set<string>): boolean =>
  languageOf(path)?.isStranded?.(path, modules) ?? false;

const KEYWORD = /^(if|for|while|switch|catch|return|in|not|and|or|with|async|func|function)$/;

const isDocstring = (tokens: Token[], at: number) =>
  codeAt(tokens, at) === '"' && tokens[at]?.parent === -1 && codeAt(tokens, at - 1) === ":";

function contentOf(tokens: Token[], { from, to, name }: Scope) {
  const words: string[] = [];
  const [literals, inputs, calls] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let title: number | null = null;
  let hasAsserted = false;
  for (const [step, { kind, text }] of tokens.slice(from, to + 1).entries()) {
    const at = from + step;
    if (kind === "sign" || isDocstring(tokens, at)) continue;
    if (title === null && text === name) {
      title = at;
      continue;
    }
    words.push(text);
    hasAsserted ||= isAssertion(tokens, at);
    if (kind === "string" || /^(\d|(true|false)$)/i.test(text)) {
      literals.add(text);
      if (!hasAsserted) inputs.add(text);
    } else if (codeAt(tokens, at + (codeAt(tokens, at + 1) === "!" ? 2 : 1)) === "(" && !KEYWORD.test(text))
      calls.add(text);
  }
  return { words, literals, inputs, calls, assertions: countAssertions(tokens, (title ?? from) + 1, to) };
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
      ...contentOf(tokens, scope),
      skips: scope.skips,
      isNamed: !scope.isMisnamed,
    });
  }
  return [...tests.values()];
}
