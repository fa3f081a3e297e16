export type Syntax = "javascript" | "python" | "go" | "rust" | "java";

export type Token = {
  kind: "word" | "string" | "sign";
  /** A string's is without its quotes. */
  text: string;
  line: number;
  column: number;
  /** The index of the bracket that encloses the token, or -1. */
  parent: number;
  /** For an opening bracket, the index of its closing one. For any other token, its own. */
  end: number;
};

// Every closing mark is optional, so that no pattern fails after it has read far.
const quoted = (mark: string) => String.raw`${mark}[^${mark}\\\n]*(?:\\[^][^${mark}\\\n]*)*${mark}?`;
const tripled = (mark: string) => String.raw`${mark}{3}(?:\\[^]|[^])*?(?:${mark}{3}|$)`;
const SLASH_COMMENT = String.raw`//[^\n]*|/\*[^]*?(?:\*/|$)`;
const WORD = String.raw`\d[\w.]*|[\p{L}_$][\p{L}\p{N}_$]*`;

const lexer = (comment: string, strings: string[]) =>
  new RegExp(String.raw`(\s+|${comment})|(${strings.join("|")})|(${WORD})|[^]`, "uy");

const LEXERS: Record<Syntax, RegExp> = {
  // An apostrophe after a letter is in the text of JSX.
  javascript: lexer(SLASH_COMMENT, [quoted('"'), String.raw`(?<!\w)${quoted("'")}`]),
  python: lexer(String.raw`#[^\n]*`, [tripled('"'), tripled("'"), quoted('"'), quoted("'")]),
  go: lexer(SLASH_COMMENT, [quoted('"'), quoted("'"), "`[^`]*`?"]),
  rust: lexer(SLASH_COMMENT, [
    String.raw`b?r(?<hashes>#{0,9})"[^]*?(?:"\k<hashes>|$)`,
    String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?`,
    String.raw`'(?:\\[^][^'\n]{0,9}|[^'\\])'`,
  ]),
  java: lexer(SLASH_COMMENT, [tripled('"'), quoted('"'), quoted("'")]),
};

const REGEX_LITERAL = /\/(?!>)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*\/?/y;
const BEFORE_REGEX = /^([(,=:[!&|?{;]|return)$/;

/** How far a short string inside `${ }` reaches. A quote after a slash may be in a regular expression. */
function endOfQuoted(source: string, at: number): number {
  const string = /^[{([, ](["'])(?:\\.|[^\\\n])*?\1/.exec(source.slice(at - 1, at + 200));
  return string ? string[0].length - 2 : 0;
}

function endOfTemplate(source: string, start: number): number {
  const open = ["`"];
  let at = start + 1;
  for (; at < source.length && open.length > 0; at++) {
    const [character, isInText] = [source[at], open.at(-1) === "`"];
    if (character === "\\") at++;
    else if (!isInText && /["']/.test(character ?? "")) at += endOfQuoted(source, at);
    else if (character === (isInText ? "`" : "}")) open.pop();
    else if (character === "`") open.push("`");
    else if (character === "{" && (!isInText || source[at - 1] === "$")) open.push("{");
  }
  return at;
}

/** Where a template or a regular expression that begins here ends. */
function endOfLiteral(source: string, at: number, previous: Token | undefined): number | null {
  if (source[at] === "`") return endOfTemplate(source, at);
  const mayBeRegex =
    source[at] === "/" &&
    previous?.kind !== "string" &&
    (BEFORE_REGEX.test(previous?.text ?? ";") || source.startsWith("=> ", at - 3));
  REGEX_LITERAL.lastIndex = at;
  return mayBeRegex && REGEX_LITERAL.test(source) ? REGEX_LITERAL.lastIndex : null;
}

const unquote = (literal: string) =>
  literal.replace(/^(?:b?r#*)?(?:"""|'''|.)|(?:"""|'''|["'`/]#{0,9})$/g, "").replace(/\\(?=["'])/g, "");

/** Source code without its comments and layout, with its brackets matched. Takes any text, in linear time. */
export function tokenize(source: string, syntax: Syntax): Token[] {
  const pattern = LEXERS[syntax];
  const tokens: Token[] = [];
  const open: number[] = [];
  let [at, line, lineStart] = [0, 0, 0];
  while (at < source.length) {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (!match) break;
    let raw = match[0];
    if (match[1] === undefined) {
      const literalEnd = syntax === "javascript" ? endOfLiteral(source, at, tokens.at(-1)) : null;
      if (literalEnd) raw = source.slice(at, literalEnd);
      const kind = literalEnd || match[2] ? "string" : match.at(-1) ? "word" : "sign";
      const index = tokens.length;
      tokens.push({
        kind,
        text: kind === "string" ? unquote(raw) : raw,
        line,
        column: at - lineStart,
        parent: open.at(-1) ?? -1,
        end: index,
      });
      if (kind === "sign" && "([{".includes(raw)) open.push(index);
      const opener = kind === "sign" && ")]}".includes(raw) && tokens[open.pop() ?? -1];
      if (opener) opener.end = index;
    }
    const lastBreak = raw.lastIndexOf("\n");
    if (lastBreak >= 0) [line, lineStart] = [line + 1, at + lastBreak + 1];
    at += raw.length;
  }
  return tokens;
}

/** The word or sign at an index. A string reads as `"`, so that nothing inside one is taken for code. */
export function codeAt(tokens: Token[], at: number): string {
  const token = tokens[at];
  return token?.kind === "string" ? '"' : (token?.text ?? "");
}

export const endOf = (tokens: Token[], at: number): number => tokens[at]?.end ?? at;

/** No attribute, condition or signature that matters is longer. The bound keeps nested ones linear. */
const NEAR = 60;

/** The first tokens from `from` to `to` inclusive, as `codeAt` reads them, with spaces between. */
export function codeOf(tokens: Token[], from: number, to = from + NEAR): string {
  const length = Math.min(to - from + 1, NEAR, tokens.length - from);
  return Array.from({ length }, (_, step) => codeAt(tokens, from + step)).join(" ");
}

/** What a reformat leaves of some code. */
export function fingerprint(tokens: Token[]): string {
  return tokens.flatMap(({ kind, text }) => (kind === "sign" && ",;()".includes(text) ? [] : text)).join(" ");
}

/** The fingerprint of each `{ }` block whose preceding code matches. */
export function blocksAfter(tokens: Token[], opening: RegExp): string[] {
  const blocks: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    if (codeAt(tokens, at) !== "{" || !opening.test(codeOf(tokens, Math.max(0, at - 10), at - 1))) continue;
    blocks.push(fingerprint(tokens.slice(at, endOf(tokens, at))));
    at = endOf(tokens, at);
  }
  return blocks;
}
