/** Parsed TOML. Its keys are untrusted, so nothing here reads or writes through a prototype. */
export type Table = Record<string, unknown>;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function keysOf(value: unknown): string[] {
  return isTable(value) ? Object.keys(value) : [];
}

export function valueAt(table: unknown, path: string[]): unknown {
  return path.reduce(
    (inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
    table,
  );
}

/** A copy with `value` at the path. `undefined` removes the key, and any table that this leaves empty. */
export function withValue(table: unknown, [key, ...rest]: string[], value: unknown): Table {
  const copy = new Map(Object.entries(isTable(table) ? table : {}));
  const inner = rest.length ? withValue(copy.get(key ?? ""), rest, value) : value;
  const isEmptied = value === undefined && keysOf(inner).length === 0;
  if (isEmptied) copy.delete(key ?? "");
  else copy.set(key ?? "", inner);
  return Object.fromEntries(copy);
}

/** A copy without these keys. A table that this leaves empty stays, since its name alone makes a profile. */
export function without(table: Table, paths: string[][]): Table {
  const byKey = new Map<string, string[][]>(paths.map(([key = ""]) => [key, []]));
  for (const [key = "", ...rest] of paths) byKey.get(key)?.push(rest);
  const entries = Object.entries(table).flatMap(([key, value]) => {
    const inner = byKey.get(key);
    if (inner?.some((path) => path.length === 0)) return [];
    return [[key, inner && isTable(value) ? without(value, inner) : value]];
  });
  return Object.fromEntries(entries);
}

/** Tables are merged key by key. Any other value in `over` replaces the one in `under`. */
export function overlay(under: unknown, over: unknown): unknown {
  if (!isTable(under) || !isTable(over)) return over ?? under;
  const keys = new Set([...keysOf(under), ...keysOf(over)]);
  return Object.fromEntries(
    [...keys].map((key) => [key, overlay(valueAt(under, [key]), valueAt(over, [key]))]),
  );
}
