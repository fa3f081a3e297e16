import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { type Return, returnsAt, skipsOfReturns } from "./early-returns";
import {
  ALWAYS,
  EMPTIED,
  type Language,
  type Outline,
  type Scope,
  type Skip,
  skipsOfBranch,
  skipWhen,
} from "./outline";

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

const BRANCH = /^(if|elif|else|except|case)\b/;

/** Where the code after a header's colon begins. It may be on the same line. */
function afterColon(tokens: Token[], from: number, to: number): number {
  let at = from;
  while (at < to && codeAt(tokens, at) !== ":") at = endOf(tokens, at) + 1;
  return at + 1;
}

/** A body that holds nothing but a docstring and placeholders. */
function isEmpty(tokens: Token[], from: number, to: number): boolean {
  return /^((r )?" |pass |\. |; |assert True )*$/.test(`${codeOf(tokens, from, to)} `.trimStart());
}

type Block = {
  column: number;
  from: number;
  header: string;
  scope?: Scope;
  isInFunction: boolean;
  /** The returns of the innermost function around it. */
  returns: Return[];
};

function outline(tokens: Token[]): Outline {
  const { scopes, marks }: Outline = { scopes: [], marks: [] };
  const blocks: Block[] = [];
  let decorated: { from: number; skips: Skip[] } | null = null;
  const close = (column: number, to: number) => {
    for (let block = blocks.at(-1); block && block.column >= column; block = blocks.at(-1)) {
      if (block.scope) block.scope.to = to;
      if (block.scope?.isTest) {
        const body = afterColon(tokens, block.from, to);
        const skips = isEmpty(tokens, body, to) ? [EMPTIED] : skipsOfReturns(tokens, body, to, block.returns);
        block.scope.skips = [...block.scope.skips, ...skips];
      }
      blocks.pop();
    }
  };
  for (const [from, to] of statements(tokens)) {
    const column = tokens[from]?.column ?? 0;
    close(column, from - 1);
    const code = codeOf(tokens, from, to);
    const outer = blocks.at(-1);
    if (code.startsWith("@")) {
      decorated ??= { from, skips: [] };
      for (const skip of skipsIn(tokens, from, to)) decorated.skips.push(skip);
      continue;
    }
    const [, keyword, name = "", next] = /^(?:async )?(def|class) (\S+) (\S+)/.exec(code) ?? [];
    const isInFunction = outer?.isInFunction ?? false;
    const block: Block = {
      column,
      from,
      returns: keyword ? [] : (outer?.returns ?? []),
      header: code,
      isInFunction: isInFunction || keyword === "def",
    };
    if (keyword && !isInFunction && !SET_UP.test(name)) {
      const isTest = keyword === "def" && name.startsWith("test");
      const isMisnamed = keyword === "class" && !name.startsWith("Test") && next === ":";
      block.scope = { name, from, to, isTest, isMisnamed, skips: [], ...decorated };
      scopes.push(block.scope);
      if (outer && /^(if|elif|else)\b/.test(outer.header))
        block.scope.skips.push(...skipsOfBranch(outer.header));
    }
    const branch = [block, outer].find((one) => BRANCH.test(one?.header ?? ""));
    const start = branch === block || keyword ? afterColon(tokens, from, to) : from;
    if (start <= to && returnsAt(tokens, start))
      block.returns.push({
        at: start,
        branch: branch?.from ?? start,
        condition: branch?.header.split(":")[0] ?? "",
      });
    decorated = null;
    if (code.startsWith("pytestmark "))
      for (const skip of skipsIn(tokens, from, to)) marks.push({ at: from, skip });
    else if (code === "__test__ = False") marks.push({ at: from, skip: ALWAYS });
    else if (SKIP_CALL.test(code)) {
      marks.push({
        at: from,
        skip: skipWhen(code.includes("importorskip") ? "import" : (branch?.header.split(":")[0] ?? "")),
      });
    }
    if (keyword || codeAt(tokens, to) === ":") blocks.push(block);
  }
  close(0, tokens.length - 1);
  return { scopes, marks };
}

export const PYTHON: Language = {
  syntax: "python",
  holdsTests: /^(?=.*\.py$)(?:.*\/)?(?:tests?\/|test[^/]*$|[^/]*_tests?\.py$)/s,
  isNamed: (path) => /(^|\/)(test_[^/]*|tests?)\.py$|_test\.py$/.test(path),
  // The folders that pytest passes over.
  isStranded: (path) => /(^|\/)(\.[^/]*|build|dist|venv)\//.test(path),
  outline,
};
