import { fileName } from "../../text/file-name";
import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { skipsOfBody } from "./early-returns";
import { ALWAYS, type Language, type Outline, type Skip, skipWhen } from "./outline";

const TEST = /^(\w+ : : )*(\w*test|test_case|quickcheck)( \(|$)/;

function skipsOfAttribute(code: string): Skip[] {
  if (/^ignore\b/.test(code)) return [ALWAYS];
  if (/^should_panic\b|^cfg_attr .*, ignore\b/.test(code)) return [skipWhen(code)];
  return code.startsWith("cfg (") && code !== "cfg ( test )" ? [skipWhen(code)] : [];
}

/** The `{` or `;` that ends an item's signature. */
function bodyOf(tokens: Token[], from: number): number {
  let at = from;
  for (let steps = 0; steps < 60 && !/^[{;]$/.test(codeAt(tokens, at)); steps++) at = endOf(tokens, at) + 1;
  return at;
}

function outline(tokens: Token[]): Outline {
  const { scopes, marks }: Outline = { scopes: [], marks: [] };
  for (let at = 0; at < tokens.length; at++) {
    const from = at;
    if (codeAt(tokens, at) === "#" && codeAt(tokens, at + 1) === "!") {
      const code = codeOf(tokens, at + 3, endOf(tokens, at + 2) - 1);
      marks.push(...skipsOfAttribute(code).map((skip) => ({ at, skip })));
      continue;
    }
    const attributes: string[] = [];
    for (; codeAt(tokens, at) === "#" && codeAt(tokens, at + 1) === "["; at = endOf(tokens, at + 1) + 1)
      attributes.push(codeOf(tokens, at + 2, endOf(tokens, at + 1) - 1));
    const isMacro = codeAt(tokens, at + 1) === "!" && /test$/.test(codeAt(tokens, at));
    if (attributes.length === 0 && !isMacro && codeAt(tokens, at) !== "mod") continue;
    const skips = attributes.flatMap(skipsOfAttribute);
    const code = codeOf(tokens, at, at + 8);
    // A project's own macro, such as `clitest!(name, …)`.
    const [, generated] = (isMacro && /^\w+ ! [({] (\w+) ,/.exec(code)) || [];
    const [, keyword, name = ""] =
      /^(?:pub (?:\( \w+ \) )?)?(?:async )?(?:unsafe )?(fn|mod) (\S+)/.exec(code) ?? [];
    const body = generated ? at + 2 : keyword ? bodyOf(tokens, at) : at;
    const to = endOf(tokens, body);
    if (generated || (keyword === "fn" && attributes.some((attribute) => TEST.test(attribute)))) {
      scopes.push({
        name: generated ?? name,
        from,
        to,
        isTest: true,
        skips: [...skips, ...skipsOfBody(tokens, body)],
      });
      at = to;
    } else if (keyword === "mod") {
      // Without `mod tests;`, the tests in that file are not compiled.
      const isTest = codeAt(tokens, body) === ";" && /^tests?$|_tests?$/.test(name);
      scopes.push({ name: `mod ${name}`, from, to, isTest, skips });
      at = body;
    }
  }
  return { scopes, marks };
}

/** Cargo finds these by itself. In `src`, the compiler misses a module that has moved. */
const FOUND = /(^|\/)(src\/|(tests|examples|benches)\/[^/]+$|(main|lib|build)\.rs$)/;

/** The modules that Rust files name, by `mod` or by path. `automod` stands for a whole folder. */
export function modulesNamedIn(texts: string[]): Set<string> {
  const mentions = texts.flatMap((text) => [...text.matchAll(/\bmod (\w+);|\b(\w+)(?:\.rs"|::dir!)/g)]);
  return new Set(mentions.map(([, declared, other = ""]) => declared ?? other));
}

export const moduleOf = (path: string): string => fileName(path.replace(/(\/mod)?\.rs$/, ""));

/** Any other file is compiled only if something names it. */
function isStranded(path: string, modules: Set<string>): boolean {
  return !FOUND.test(path) && !modules.has(moduleOf(path)) && !modules.has("automod");
}

export const RUST: Language = {
  syntax: "rust",
  holdsTests: /\.rs$/,
  isNamed: () => true,
  isStranded,
  outline,
};
