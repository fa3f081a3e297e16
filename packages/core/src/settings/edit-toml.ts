import { patch } from "@decimalturn/toml-patch";
import { parse, stringify } from "smol-toml";
import type { Value } from "./catalogue";
import { isTable, type Table, withValue } from "./tables";

/** Null while it is not TOML. */
export function readToml(toml: string): Table | null {
  try {
    return parse(toml);
  } catch {
    return null;
  }
}

/** The text with one value set, or with null removed. Comments and layout stay wherever they can. */
export function editToml(toml: string, path: string[], value: Value | null): string {
  return rewriteToml(toml, withValue(parse(toml), path, value ?? undefined));
}

/** The text changed to hold these values, with its comments and layout wherever they can stay. */
export function rewriteToml(toml: string, wanted: Table): string {
  const plain = stringify(wanted);
  try {
    const patched = toml.trim() ? patch(toml, wanted) : plain;
    return canonical(parse(patched)) === canonical(wanted) ? patched : plain;
  } catch {
    return plain;
  }
}

function canonical(table: unknown): string {
  return JSON.stringify(table, (_key, value) =>
    isTable(value) ? Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)) : value,
  );
}
