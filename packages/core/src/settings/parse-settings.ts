import { closest, distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import { clip, oneLine } from "../text/harmless";
import { profileSchema, type Settings, sectionSchemas, settingsSchema } from "./schema";

export const SETTINGS_FILE = "lazy.toml";

const NOTICES = 20;

/** `settings` is null if the file is broken. The notices then say where; otherwise they are warnings. */
export function parseSettings(toml: string): { settings: Settings | null; notices: string[] } {
  let table: Record<string, unknown>;
  try {
    table = parse(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const fault = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    return { settings: null, notices: [oneLine(`${SETTINGS_FILE}, line ${error.line}: ${fault}.`)] };
  }
  const parsed = settingsSchema.safeParse(table);
  const faults = (parsed.error?.issues ?? []).map(({ path, message }) => ({
    path: path.map(String),
    message,
  }));
  const notices = [...faults, ...unknownKeys(table)].slice(0, NOTICES).map(({ path, message }) => {
    return clip(
      oneLine(`${SETTINGS_FILE}, line ${lineOf(toml, path)}: ${path.join(".")}: ${message}.`),
      1000,
    );
  });
  return { settings: parsed.data ?? null, notices };
}

type Fault = { path: string[]; message: string };

function unknownKeys(table: Record<string, unknown>): Fault[] {
  return [
    ...unknownIn(table, [], settingsSchema.shape),
    ...Object.entries(sectionSchemas).flatMap(([name, schema]) =>
      unknownIn(table[name], [name], schema.shape),
    ),
    ...entriesOf(table.agents).flatMap(([name, value]) =>
      unknownIn(value, ["agents", name], profileSchema.shape),
    ),
  ];
}

function unknownIn(value: unknown, path: string[], shape: object): Fault[] {
  const known = Object.keys(shape);
  return entriesOf(value)
    .filter(([key]) => !known.includes(key))
    .map(([key]) => {
      const nearest = closest(key, known);
      const hint =
        distance(key, nearest) <= Math.ceil(nearest.length / 2)
          ? `did you mean ${nearest}`
          : `the keys here are ${known.join(", ")}`;
      return { path: [...path, key], message: `ignored, because Lazy has no such key (${hint})` };
    });
}

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
}

/** The parser keeps no positions, so this finds the first line that spells out the most of the path. */
function lineOf(toml: string, path: string[]): number {
  const split = (key: string) => key.split(".").map((part) => part.trim().replace(/^["']|["']$/g, ""));
  let section: string[] = [];
  let best = { line: 1, depth: 0 };
  toml.split("\n").forEach((text, at) => {
    const header = /^\s*\[([^[\]]+)\]\s*(#.*)?$/.exec(text)?.[1];
    const key = /^([\w."' \t-]+)=/.exec(text)?.[1];
    if (header) section = split(header);
    else if (!key) return;
    const spelled = header || !key ? section : [...section, ...split(key)];
    const depth = Math.min(spelled.length, path.length);
    const matches = spelled.slice(0, depth).every((part, index) => part === path[index]);
    if (matches && depth > best.depth) best = { line: at + 1, depth };
  });
  return best.line;
}
