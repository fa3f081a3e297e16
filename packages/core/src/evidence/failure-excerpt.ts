import { clip, harmless } from "../text/harmless";

const NAMED_CHARS = 500;
const LINE_CHARS = 200;
const END_CHARS = 300;

/** How the usual test runners and compilers begin to tell of a failure. */
const NAMES_A_FAILURE =
  /^\W{0,12}(not ok\b|FAIL|E {3}|[✖✗✘×●] |(\w*Error|error|panic|expected|actual|received)\b)|\b(FAILED|panicked at|error( TS\d+|\[\w+\])?:)|^\s*(Expected|Received)\b/;

/**
 * A failed check's output, short enough for a driver. Its end is often only a count, so the first lines that name a
 * failure come before that.
 */
export function failureExcerpt(output: string): string {
  const text = harmless(output).trim();
  if (text.length <= NAMED_CHARS + END_CHARS) return text;
  const lines = text.slice(0, -END_CHARS).split("\n");
  const starts = lines.map((line) => line.trim().slice(0, LINE_CHARS));
  const named = [...new Set(starts.filter((line) => NAMES_A_FAILURE.test(line)))].join("\n");
  return harmless(`${named && `${clip(named, NAMED_CHARS)}\n`}…${text.slice(-END_CHARS)}`);
}
