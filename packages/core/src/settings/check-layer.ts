import { closest, distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import { clip, oneLine } from "../text/harmless";
import { contradictions, type Finding } from "./contradictions";
import { suspiciousStrings, syntaxFault } from "./explain-toml";
import { guardedIn, type Layers, readStored, SOURCE_NAMES, stack, withoutGuarded } from "./layers";
import { lineOf } from "./line-of";
import { profileSchema, SECTIONS, settingsSchema } from "./schema";
import { keysOf, overlay, type Table, valueAt } from "./tables";

const NOTICES = 20;

/**
 * Any fault makes the text unusable. A warning is about an ignored key, or a value with hidden characters.
 */
export type Check = { faults: string[]; warnings: string[] };

type Texts = Omit<Layers, "ceilings">;

/** Checks one layer's text alone, and then together with what is valid of the other layer. */
export function checkLayer(layers: Texts, layer: "file" | "configuration"): Check {
  return checkText(SOURCE_NAMES[layer], layers[layer], (table) => {
    const own = layer === "file" ? withoutGuarded(table) : table;
    const other = readStored({ ...layers, [layer]: "" });
    const both = layer === "file" ? [own, other.configuration] : [other.file, own];
    const guarded = (layer === "file" ? guardedIn(table) : []).map((path) => ({
      path,
      message: "ignored, because it counts only in Settings → Configuration",
    }));
    const unknown = unknownKeys(table).map(({ path, message }) => ({
      path,
      message: `ignored, because ${message}`,
    }));
    return {
      faults: faultsIn(own, both),
      ignored: [...guarded, ...unknown],
    };
  });
}

/**
 * Checks keys that are to be merged into the Configuration.
 * An unknown key is a fault, or a trial would pass while ignoring it.
 */
export function checkProposal(layers: Texts, proposal: string): Check {
  return checkText("The proposal", proposal, (table) => {
    const configuration = overlay(parse(layers.configuration), table) as Table;
    const faults = faultsIn(configuration, [
      readStored({ ...layers, configuration: "" }).file,
      configuration,
    ]);
    return { faults: [...unknownKeys(table), ...faults], ignored: [] };
  });
}

/** Parses and examines the text, and adds a line number to each finding. */
function checkText(
  name: string,
  toml: string,
  examine: (table: Table) => { faults: Finding[]; ignored: Finding[] },
): Check {
  let table: Table;
  try {
    table = parse(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { faults: [syntaxFault(name, toml, error)], warnings: [] };
  }
  const { faults, ignored } = examine(table);
  const place = (findings: Finding[]) =>
    findings
      .slice(0, NOTICES)
      .map(({ path, message }) => `${name}, line ${lineOf(toml, path)}: ${path.join(".")}: ${message}.`)
      .map((notice) => clip(oneLine(notice), 1000));
  // If a refused value has hidden characters, they are the likelier cause, so they are reported instead.
  const odd = suspiciousStrings(table);
  const causeOf = (fault: Finding) => odd.find(({ path }) => path.join() === fault.path.join()) ?? fault;
  const causes = faults.slice(0, NOTICES).map(causeOf);
  const warnings = [...ignored, ...odd.filter((one) => !causes.includes(one))];
  return { faults: place(causes), warnings: place(warnings) };
}

function faultsIn(own: Table, all: Table[]): Finding[] {
  const alone = settingsSchema.safeParse(stack(own));
  const together = alone.success ? settingsSchema.safeParse(stack(...all)) : alone;
  return together.success
    ? contradictions(together.data)
    : together.error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
}

const SECTION_OF = new Map(
  Object.entries(SECTIONS).flatMap(([name, { shape }]) => Object.keys(shape).map((key) => [key, name])),
);

/** Suggests the nearest key. That may be in another section, if the section's heading was left out. */
function hintFor(key: string, known: string[]): string {
  const here = closest(key, known);
  const elsewhere = closest(key, [...SECTION_OF.keys()]);
  const away = distance(key, elsewhere);
  if (away < distance(key, here) && away <= elsewhere.length / 4)
    return `did you mean ${elsewhere}, under [${SECTION_OF.get(elsewhere)}]`;
  const isNear = distance(key, here) <= Math.ceil(here.length / 2);
  return isNear ? `did you mean ${here}` : `the keys here are ${known.join(", ")}`;
}

function unknownKeys(table: Table): Finding[] {
  const unknownIn = (path: string[], shape: object): Finding[] => {
    const known = Object.keys(shape);
    return keysOf(valueAt(table, path))
      .filter((key) => !known.includes(key))
      .slice(0, NOTICES)
      .map((key) => ({ path: [...path, key], message: `Lazy has no such key (${hintFor(key, known)})` }));
  };
  return [
    ...unknownIn([], settingsSchema.shape),
    ...Object.entries(SECTIONS).flatMap(([name, section]) => unknownIn([name], section.shape)),
    ...keysOf(table.agents).flatMap((name) => unknownIn(["agents", name], profileSchema.shape)),
  ];
}
