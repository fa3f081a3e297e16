import { codeAt, codeOf, endOf, type Token } from "../tokens";
import { skipsOfBody } from "./early-returns";
import { ALWAYS, type Language, type Outline, runtimeSkip, type Skip, skipWhen } from "./outline";

const TEST = /^(\w*Test|TestFactory|TestTemplate|Theory|Property)\b/;

function skipsOfAnnotation(code: string): Skip[] {
  if (/^(Disabled|Ignore)\b|^Test .*\benabled = false/.test(code)) return [ALWAYS];
  return /^(Disabled|Enabled)(On|If|For|In)/.test(code) ? [skipWhen(code)] : [];
}

/** An annotation from its simple name on, and the index after it. */
function readAnnotation(tokens: Token[], sign: number): [code: string, next: number] {
  let name = sign + 1;
  while (codeAt(tokens, name + 1) === ".") name += 2;
  const to = codeAt(tokens, name + 1) === "(" ? endOf(tokens, name + 1) : name;
  return [codeOf(tokens, name, to), to + 1];
}

function outline(tokens: Token[], { text }: { text: string }): Outline {
  const { scopes, marks }: Outline = { scopes: [], marks: [] };
  const isJUnit3 = /\bextends \w*TestCase\b/.test(text) && !text.includes("org.junit.Test");
  // Each round reads one member of a class, up to its body or its semicolon.
  for (let at = 0; at < tokens.length; at++) {
    const from = at;
    const annotations: string[] = [];
    const words: string[] = [];
    while (at < tokens.length && !/^[{};]$/.test(codeAt(tokens, at))) {
      const [annotation, next] =
        codeAt(tokens, at) === "@" ? readAnnotation(tokens, at) : [null, endOf(tokens, at) + 1];
      if (annotation === null) words.push(codeAt(tokens, at));
      else annotations.push(annotation);
      at = next;
    }
    if (codeAt(tokens, at) !== "{") continue;
    const [to, skips] = [endOf(tokens, at), annotations.flatMap(skipsOfAnnotation)];
    if (words.includes("class") || words.includes("interface")) {
      scopes.push({ name: words[words.indexOf("class") + 1] ?? "", from, to, isTest: false, skips });
      continue;
    }
    const name = words[words.indexOf("(") - 1] ?? "";
    const isTest =
      !words.includes("private") &&
      (annotations.some((code) => TEST.test(code)) ||
        (isJUnit3 && words[0] === "public" && name.startsWith("test")));
    if (isTest) scopes.push({ name, from, to, isTest, skips: [...skips, ...skipsOfBody(tokens, at)] });
    if (isTest || annotations.some((code) => code.startsWith("Before")))
      for (; at < to; at++) {
        if (!/^assum(e[A-Z]\w*|ingThat)$/.test(codeAt(tokens, at)) || codeAt(tokens, at + 1) !== "(")
          continue;
        marks.push({ at, skip: runtimeSkip(tokens, at, at + 1) });
      }
    at = to;
  }
  return { scopes, marks };
}

const NAMED = /(^|\/)Test[^/]*\.java$|(Tests?|TestCase|IT)\.java$/;

export const JAVA: Language = {
  syntax: "java",
  holdsTests: /^(?=.*\.java$)(?:(?:.*\/)?(?:tests?|\w+Test|it)\/|.*(?:Tests?|TestCase|IT)\.java$)/s,
  isNamed: (path) => NAMED.test(path) && !path.includes("src/main/"),
  outline,
};
