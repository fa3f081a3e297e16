import { parse } from "smol-toml";
import { catalogue, type Setting, type Value } from "./catalogue";
import { protocolFaults } from "./contradictions";
import { BUILT_IN, type Settings, settingsSchema } from "./schema";
import { keysOf, overlay, type Table, valueAt, without, withValue } from "./tables";

export const SETTINGS_FILE = "lazy.toml";

/** The operator's upper bounds on numbers, by key. */
export type Ceilings = Record<string, number>;

/** The layers of settings, lowest first. Both texts passed `checkLayer` when they were stored. */
export type Layers = { file: string; configuration: string; ceilings: Ceilings };

export type Source = "default" | "file" | "configuration" | "operator";

export const SOURCE_NAMES: Record<Source, string> = {
  default: "default",
  file: SETTINGS_FILE,
  configuration: "Configuration",
  operator: "operator",
};

export type SettingInForce = Setting & { value: Value | null; source: Source };

export function guardedIn(table: Table): string[][] {
  const paths = catalogue(keysOf(table.agents)).flatMap(({ guarded, path }) => (guarded ? [path] : []));
  return [...paths, ["mcp"]].filter((path) => valueAt(table, path) !== undefined);
}

export function withoutGuarded(file: Table): Table {
  return without(file, guardedIn(file));
}

export function stack(...tables: Table[]): unknown {
  return tables.reduce(overlay, BUILT_IN);
}

/** The setting, or the MCP server, in which a fault lies. */
const settingAt = (path: string[]): string[] => path.slice(0, path[0] === "agents" ? 3 : 2);

/**
 * Reads the two stored texts. One that was stored before a key had a meaning may hold anything under that key.
 * Such a value is left out, and `checkLayer` names it until it is corrected.
 */
export function readStored(texts: Omit<Layers, "ceilings">): {
  file: Table;
  configuration: Table;
  settings: Settings;
} {
  let file = withoutGuarded(parse(texts.file));
  let configuration: Table = parse(texts.configuration);
  for (;;) {
    const { data: settings, error } = settingsSchema.safeParse(stack(file, configuration));
    const faults = (settings ? protocolFaults(settings) : error.issues).map(({ path }) => path.map(String));
    if (settings && faults.length === 0) return { file, configuration, settings };
    const has = (table: Table, path: string[]) => valueAt(table, path) !== undefined;
    // The layers' tables are merged, so a bad entry may be the file's though the Configuration has the setting.
    const isOnTop = (path: string[]) =>
      has(configuration, path) || (!has(file, path) && has(configuration, settingAt(path)));
    const onTop = faults.filter(isOnTop).map(settingAt);
    const below = faults.filter((path) => !isOnTop(path) && has(file, settingAt(path))).map(settingAt);
    if (onTop.length + below.length === 0) throw error;
    [file, configuration] = [without(file, below), without(configuration, onTop)];
  }
}

function resolve(layers: Layers): { settings: Settings; sourceOf(path: string[]): Source } {
  const { file, configuration, ...stored } = readStored(layers);
  let { settings } = stored;
  const capped = catalogue([]).filter(({ path, zeroIsNoLimit }) => {
    const value = valueAt(settings, path);
    const asked = typeof value !== "number" || (zeroIsNoLimit && value === 0) ? Infinity : value;
    return asked > (layers.ceilings[path.join(".")] ?? Infinity);
  });
  for (const { path } of capped)
    settings = withValue(settings, path, layers.ceilings[path.join(".")]) as Settings;
  return {
    settings,
    sourceOf(path) {
      if (capped.some((setting) => setting.path.join() === path.join())) return "operator";
      if (valueAt(configuration, path) !== undefined) return "configuration";
      return valueAt(file, path) === undefined ? "default" : "file";
    },
  };
}

export function resolveSettings(layers: Layers): Settings {
  return resolve(layers).settings;
}

/** Every setting with its value, and the layer that gave it. */
export function settingsInForce(layers: Layers): SettingInForce[] {
  const { settings, sourceOf } = resolve(layers);
  return catalogue(Object.keys(settings.agents), Object.keys(settings.mcp)).map((setting) => ({
    ...setting,
    value: (valueAt(settings, setting.path) ?? null) as Value | null,
    source: sourceOf(setting.path),
  }));
}

/** Each setting in force that differs between the two, with its new value. */
export function describeChanges(before: Layers, after: Layers): string {
  const valuesOf = (layers: Layers) =>
    new Map(settingsInForce(layers).map(({ path, value }) => [path.join("."), JSON.stringify(value)]));
  const [old, now] = [valuesOf(before), valuesOf(after)];
  const keys = [...new Set([...now.keys(), ...old.keys()])];
  const changed = keys.filter((key) => (old.get(key) ?? "null") !== (now.get(key) ?? "null"));
  return changed.map((key) => `${key} = ${now.get(key) ?? "null"}`).join("; ") || "no value changed";
}

/** Parses the entries of `key=number,key=number`. Throws if one is invalid. */
export function parseCeilings(entries: string[]): Ceilings {
  const numbers = catalogue([]).filter(({ kind }) => kind === "number");
  return Object.fromEntries(
    entries.map((entry) => {
      const [key = "", text = ""] = entry.split("=").map((part) => part.trim());
      const setting = numbers.find(({ path }) => path.join(".") === key);
      if (!setting) throw new Error(`${key} is not a setting that has a number`);
      const value = text ? Number(text) : Number.NaN;
      const fault = settingsSchema.safeParse(withValue({}, setting.path, value)).error?.issues[0];
      if (fault) throw new Error(`${key}: ${fault.message}`);
      return [key, setting.zeroIsNoLimit && value === 0 ? Infinity : value];
    }),
  );
}
