// biome-ignore-all lint/suspicious/noControlCharactersInRegex: colour codes can stand inside a secret
import { LIMITS } from "../limits";

export const MASK = "***";
/** What programs put inside a text as they print it: line ends, escaped or not, and colour codes. */
const BREAKS = /[\r\n]|\\{1,4}[rn]|(?:\x1b|\\{1,4}u001b)\[[0-9;?]{0,40}[A-Za-z]/g;
const UNFINISHED_BREAK = /(\\{1,4}(u0{0,2}|u001)?|(\x1b|\\{1,4}u001b)(\[[0-9;?]{0,40})?)$/;
/** Fields that say what a message is. They are never an agent's own text. */
const STRUCTURAL = ["type", "kind", "cause", "role"];
const MOST_HELD_CHARS = 20_000;
/** A line of a longer secret that is shorter than this may be just a brace or a label. */
const DISTINCT_LINE_CHARS = 32;

type Span = [from: number, to: number];

export type Mask = {
  isEmpty: boolean;
  text(text: string): string;
  /** Keeps every line in its place, also where a secret runs over several. */
  lines(lines: string[]): string[];
  /** Each text within a JSON value. */
  deep<Value>(value: Value): Value;
  /** Where secrets stand in bytes that were read as latin1. */
  spansInBytes(bytes: string): Span[];
  /** For text that comes in pieces. Only what could be the start of a secret is held back. */
  stream(): { write(piece: string): string; end(): string };
};

const asBytes = (text: string): string => String.fromCharCode(...new TextEncoder().encode(text));
const flatten = (text: string): string => text.replace(BREAKS, "");
const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

/** In base64 a text looks different at each of three offsets, and its first and last letter depend on its neighbours. */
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
  const plain = [secret, escaped(secret), escaped(escaped(secret)), encodeURIComponent(secret)];
  return [...plain, ...lines.map((line) => line.trim()), ...inBase64(secret)]
    .flatMap((form) => [form, flatten(form)])
    .filter((form) => form.length >= LIMITS.leastSecretChars);
}

/** Takes a place in the flattened text, and gives that character's place in `text`. Places must not fall. */
function placesIn(text: string): (flatAt: number) => number {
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
  const place = placesIn(text);
  const broken = occurrences(flatten(text), forms).map(
    ([from, to]): Span => [place(from), place(to - 1) + 1],
  );
  return merged([...occurrences(text, forms), ...broken]);
}

/** Where the longest ending of `text` begins that some form starts with. */
function openEnding(text: string, forms: string[]): number {
  let least = text.length;
  for (const form of forms) {
    const find = (from: number) => text.indexOf(form.charAt(0), from);
    for (let at = find(text.length - form.length + 1); at >= 0 && at < least; at = find(at + 1))
      if (form.startsWith(text.slice(at))) least = at;
  }
  return least;
}

/** Hides these secrets as they are, in base64, and escaped for JSON or a URL, over line breaks too. */
export function createMask(secrets: string[]): Mask {
  const forms = [...new Set(secrets.flatMap(formsOf))];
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

  const text = (raw: string): string => replace(raw, () => MASK);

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
      openEnding(raw, forms),
      placesIn(whole)(openEnding(flatten(whole), forms)),
    );
    const safe = spansOf(raw, forms).find(([from, to]) => from < cut && cut < to)?.[0] ?? cut;
    return raw.length - safe > MOST_HELD_CHARS ? raw.length : safe;
  }

  return {
    isEmpty: forms.length === 0,
    text,
    lines: (lines) => replace(lines.join("\n"), (secret) => secret.replace(/[^\n]+/g, MASK)).split("\n"),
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
