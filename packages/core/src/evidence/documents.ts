import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";

// Readers for manifests and configuration. None throws: a file that cannot be parsed has nothing in it.

function orNothing(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export const readJson = (text: string): unknown => orNothing(() => parseJsonc(text));

export const readToml = (text: string): unknown => orNothing(() => parseToml(text));

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

const DEEPEST = 20;

/** The same text for the same data, whatever the order of its keys. Empty for none. */
export function canonical(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null || depth > DEEPEST)
    return typeof value === "object" || value === undefined ? "" : String(value).trim().replace(/\s+/g, " ");
  const parts = entriesOf(value).map(([key, inner]) => `${key}=${canonical(inner, depth + 1)}`);
  return `{${parts.sort().join()}}`;
}

/** The lines that mean something in a file with `#` comments. */
export function codeLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) =>
      line
        .replace(/\s+/g, " ")
        .replace(/(^| )#.*/s, "")
        .trim(),
    )
    .filter(Boolean);
}

/** An INI file's values, by `section.key`. */
export function readIni(text: string): Map<string, string> {
  const values = new Map<string, string>();
  let [section, key] = ["", ""];
  for (const raw of text.split("\n")) {
    const [line] = codeLines(raw);
    if (!line || line.startsWith(";")) continue;
    if (/^\s/.test(raw)) values.set(key, values.get(key) ? `${values.get(key)} ${line}` : line);
    else if (line.startsWith("[")) section = line.slice(1, -1);
    else {
      const [name = ""] = line.split(/[=:]/, 1);
      key = `${section}.${name.trim()}`;
      values.set(key, line.slice(name.length + 1).trim());
    }
  }
  return values;
}

/** The content of each element of this name, with no comments and no white space. */
export function xmlElements(xml: string, name: string): string[] {
  return xml
    .replace(/<!--[\s\S]*?(?:-->|$)/g, "")
    .replace(/\s+/g, "")
    .split(`<${name}>`)
    .slice(1)
    .map((rest) => rest.split(`</${name}>`, 1)[0] ?? "");
}
