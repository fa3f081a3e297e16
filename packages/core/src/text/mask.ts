// biome-ignore-all lint/suspicious/noControlCharactersInRegex: colour codes can stand inside a secret
import { LIMITS } from "../limits";

export const MASK = "***";
/** What programs insert into text as they print it: line ends, escaped or not, and colour codes. */
const BREAKS = /[\r\n]|\\{1,4}[rn]|(?:\x1b|\\{1,4}u001b)\[[0-9;?]{0,40}[A-Za-z]/g;
const UNFINISHED_BREAK = /(\\{1,4}(u0{0,2}|u001)?|(\x1b|\\{1,4}u001b)(\[[0-9;?]{0,40})?)$/;
/** Fields that give a message's type. They never contain an agent's text, so they are not masked. */
const STRUCTURAL = ["type", "kind", "cause", "role"];
const MOST_HELD_CHARS = 20_000;
/**
 * Each line of a multi-line secret is masked by itself, if it is this long.
 * A shorter one may be just a brace or a label.
 */
const DISTINCT_LINE_CHARS = 32;

type Span = [from: number, to: number];

export type Mask = {
  isEmpty: boolean;
  text(text: string): string;
  /** Keeps the number of lines, even where a secret spans several. */
  lines(lines: string[]): string[];
  /** Masks every string in a JSON value. */
  deep<Value>(value: Value): Value;
  /** The positions of secrets in bytes that were read as latin1. */
  spansInBytes(bytes: string): Span[];
  /** For text that comes in pieces. Only what could be the start of a secret is held back. */
  stream(): { write(piece: string): string; end(): string };
};

const asBytes = (text: string): string => String.fromCharCode(...new TextEncoder().encode(text));
const flatten = (text: string): string => text.replace(BREAKS, "");
const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
const withSlashes = (text: string): string => text.replaceAll("/", "\\/");
const coded = (text: string, chars: RegExp): string =>
  text.replace(chars, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Writers of JSON differ in what else they escape: slashes, all but ASCII, both (PHP), or HTML's signs (Go). */
function inJson(text: string): string[] {
  const usual = escaped(text);
  const ascii = coded(usual, /[\u0080-\uffff]/g);
  return [...new Set([usual, withSlashes(usual), ascii, withSlashes(ascii), coded(usual, /[<>&]/g)])];
}

/**
 * Text has a different base64 form at each of three offsets.
 * The first and last letters depend on the neighbouring bytes, so they are cut off.
 */
function inBase64(secret: string): string[] {
  const bytes = asBytes(secret);
  return [0, 1, 2].flatMap((offset) => {
    const encoded = btoa("\0".repeat(offset) + bytes);
    const own = encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
    return [own, own.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

function formsOf(secret: string): string[] {
  const lines = secret.split("\n").filter((line) => line.trim().length >= DISTINCT_LINE_CHARS);
  const once = inJson(secret);
  const plain = [secret, ...once, ...once.flatMap(inJson), encodeURIComponent(secret)];
  const parts = [...lines.map((line) => line.trim()), ...inBase64(secret)];
  return [...plain, ...parts, ...parts.map(withSlashes)].flatMap((form) => [form, flatten(form)]);
}

/**
 * Maps a position in the flattened text to that character's position in `text`.
 * Positions must not decrease between calls.
 */
function positionsIn(text: string): (flatAt: number) => number {
  const breaks = text.matchAll(BREAKS);
  let next = breaks.next().value;
  let skipped = 0;
  return (flatAt) => {
    for (; next && next.index <= flatAt + skipped; next = breaks.next().value) skipped += next[0].length;
    return flatAt + skipped;
  };
}

function merged(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const [from, to] of spans.sort((one, other) => one[0] - other[0])) {
    const last = apart.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else apart.push([from, to]);
  }
  return apart;
}

function occurrences(text: string, forms: string[]): Span[] {
  const spans: Span[] = [];
  for (const form of forms)
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length))
      spans.push([at, at + form.length]);
  return merged(spans);
}

function spansOf(text: string, forms: string[]): Span[] {
  if (!forms.length) return [];
  const place = positionsIn(text);
  const broken = occurrences(flatten(text), forms).map(
    ([from, to]): Span => [place(from), place(to - 1) + 1],
  );
  return merged([...occurrences(text, forms), ...broken]);
}

/** The start of the longest suffix of `text` that is a prefix of one of the forms. */
function partialMatchStart(text: string, forms: string[]): number {
  let least = text.length;
  for (const form of forms) {
    const find = (from: number) => text.indexOf(form.charAt(0), from);
    for (let at = find(text.length - form.length + 1); at >= 0 && at < least; at = find(at + 1))
      if (form.startsWith(text.slice(at))) least = at;
  }
  return least;
}

/** Masks these secrets in plain text, in base64, and escaped for JSON or a URL, even across line breaks. */
export function createMask(
  secrets: string[],
  { label = MASK, leastChars = LIMITS.leastSecretChars }: { label?: string; leastChars?: number } = {},
): Mask {
  const forms = [...new Set(secrets.flatMap(formsOf))].filter(({ length }) => length >= leastChars);
  const byteForms = forms.map(asBytes);

  function replace(raw: string, by: (secret: string) => string): string {
    let masked = "";
    let done = 0;
    for (const [from, to] of spansOf(raw, forms)) {
      masked += raw.slice(done, from) + by(raw.slice(from, to));
      done = to;
    }
    return masked + raw.slice(done);
  }

  const text = (raw: string): string => replace(raw, () => label);

  function deep(value: unknown): unknown {
    if (typeof value === "string") return text(value);
    if (Array.isArray(value)) return value.map(deep);
    if (!forms.length || value === null || typeof value !== "object") return value;
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, inner]) => [key, STRUCTURAL.includes(key) ? inner : deep(inner)]),
    );
  }

  function safeUpTo(raw: string): number {
    const whole = raw.replace(UNFINISHED_BREAK, "");
    const cut = Math.min(
      whole.length,
      partialMatchStart(raw, forms),
      positionsIn(whole)(partialMatchStart(flatten(whole), forms)),
    );
    const safe = spansOf(raw, forms).find(([from, to]) => from < cut && cut < to)?.[0] ?? cut;
    return raw.length - safe > MOST_HELD_CHARS ? raw.length : safe;
  }

  return {
    isEmpty: forms.length === 0,
    text,
    lines: (lines) => replace(lines.join("\n"), (secret) => secret.replace(/[^\n]+/g, label)).split("\n"),
    deep: deep as Mask["deep"],
    spansInBytes: (bytes) => spansOf(bytes, byteForms),
    stream() {
      let held = "";
      const release = (upTo: number) => {
        const safe = held.slice(0, upTo);
        held = held.slice(upTo);
        return text(safe);
      };
      return {
        write(piece) {
          held += piece;
          return release(forms.length ? safeUpTo(held) : held.length);
        },
        end: () => release(held.length),
      };
    },
  };
}

/** For JSON that someone else shaped, where a secret may stand anywhere: in a key, a number or a `type` too. */
export function maskAll<Value>(mask: Mask, value: Value): Value {
  function walk(inner: unknown): unknown {
    if (typeof inner === "string") return mask.text(inner);
    if (typeof inner === "number") return mask.text(String(inner)) === String(inner) ? inner : MASK;
    if (Array.isArray(inner)) return inner.map(walk);
    if (inner === null || typeof inner !== "object") return inner;
    return Object.fromEntries(Object.entries(inner).map(([key, part]) => [mask.text(key), walk(part)]));
  }
  return mask.isEmpty ? value : (walk(value) as Value);
}
