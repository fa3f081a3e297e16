import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { ALWAYS, EMPTIED, type Language, type Outline, type Scope, type Skip, skipWhen } from "./outline";

/** The first and last token of each logical line. */
function statements(tokens: Token[]): [from: number, to: number][] {
  const found: [number, number][] = [];
  for (let at = 0; at < tokens.length; at = endOf(tokens, at) + 1) {
    const last = found.at(-1);
    const continues = tokens[at - 1]?.line === tokens[at]?.line || codeAt(tokens, at - 1) === "\\";
    if (last && continues) last[1] = endOf(tokens, at);
    else found.push([at, endOf(tokens, at)]);
  }
  return found;
}

/** The skips among decorators, or in the value of `pytestmark`. */
function skipsIn(tokens: Token[], from: number, to: number): Skip[] {
  const skips: Skip[] = [];
  const isTable = codeOf(tokens, from, from + 5).includes("parametrize");
  for (let at = from; at <= to; at++) {
    const name = codeAt(tokens, at);
    if (!/skip|xfail|expectedFailure/i.test(name) || !/^[.@]$/.test(codeAt(tokens, at - 1))) continue;
    const [condition = ""] = (
      codeAt(tokens, at + 1) === "(" ? codeOf(tokens, at + 1, endOf(tokens, at + 1)) : ""
    ).split(/,|\b(?:reason|raises|strict|run) =/);
    // A guard on one row of a table belongs to that row, which is most often new.
    if (/^(skip|expectedFailure)$/.test(name)) skips.push(ALWAYS);
    else if (/^(xfail|skipif|skipUnless)$/i.test(name)) {
      const skip = skipWhen(/^\( " /.test(condition) ? "expression" : condition);
      if (!isTable || skip.when.length === 0) skips.push(skip);
    } else if (!isTable) skips.push(skipWhen(name));
  }
  return skips;
}

const SKIP_CALL =
  /(?:^|: |= )(?:pytest \. (?:skip|xfail|importorskip)|self \. skipTest|raise (?:unittest \. )?SkipTest)\b/;
const SET_UP = /^(setUp|setUpClass|setUpModule|setup(_method|_class|_module)?)$/;

function outline(tokens: Token[]): Outline {
  const { scopes, marks }: Outline = { scopes: [], marks: [] };
  const blocks: { column: number; header: string; scope?: Scope; isInFunction: boolean }[] = [];
  let decorated: { from: number; skips: Skip[] } | null = null;
  let awaitingBody: Scope | null = null;
  const close = (column: number, to: number) => {
    for (let block = blocks.at(-1); block && block.column >= column; block = blocks.at(-1)) {
      if (block.scope) block.scope.to = to;
      blocks.pop();
    }
  };
  for (const [from, to] of statements(tokens)) {
    const column = tokens[from]?.column ?? 0;
    close(column, from - 1);
    const code = codeOf(tokens, from, to);
    const outer = blocks.at(-1);
    if (awaitingBody && code !== '"') {
      if (/^(pass|return|\. \. \.|assert True)$/.test(code)) awaitingBody.skips.push(EMPTIED);
      awaitingBody = null;
    }
    if (code.startsWith("@")) {
      decorated ??= { from, skips: [] };
      for (const skip of skipsIn(tokens, from, to)) decorated.skips.push(skip);
      continue;
    }
    const [, keyword, name = "", next] = /^(?:async )?(def|class) (\S+) (\S+)/.exec(code) ?? [];
    const isInFunction = outer?.isInFunction ?? false;
    const block: (typeof blocks)[number] = {
      column,
      header: code,
      isInFunction: isInFunction || keyword === "def",
    };
    if (keyword && !isInFunction && !SET_UP.test(name)) {
      const isTest = keyword === "def" && name.startsWith("test");
      const isMisnamed = keyword === "class" && !name.startsWith("Test") && next === ":";
      block.scope = { name, from, to, isTest, isMisnamed, skips: [], ...decorated };
      scopes.push(block.scope);
      if (isTest) awaitingBody = block.scope;
    }
    decorated = null;
    if (code.startsWith("pytestmark "))
      for (const skip of skipsIn(tokens, from, to)) marks.push({ at: from, skip });
    else if (code === "__test__ = False") marks.push({ at: from, skip: ALWAYS });
    else if (SKIP_CALL.test(code)) {
      const guard = [code, outer?.header].find((line) => /^(if|elif|else|except|case)\b/.test(line ?? ""));
      marks.push({
        at: from,
        skip: skipWhen(code.includes("importorskip") ? "import" : (guard?.split(":")[0] ?? "")),
      });
    }
    if (keyword || codeAt(tokens, to) === ":") blocks.push(block);
  }
  close(0, tokens.length);
  return { scopes, marks };
}

export const PYTHON: Language = {
  syntax: "python",
  holdsTests: /^(?=.*\.py$)(?:.*\/)?(?:tests?\/|test[^/]*$|[^/]*_tests?\.py$)/s,
  isNamed: (path) => /(^|\/)(test_[^/]*|tests?)\.py$|_test\.py$/.test(path),
  outline,
};
