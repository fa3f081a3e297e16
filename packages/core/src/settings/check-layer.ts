import { closest, distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import { clip, oneLine } from "../text/harmless";
import { HARNESS_TRAITS } from "./agents";
import { explainSyntax, oddTexts } from "./explain-toml";
import { guardedIn, type Layers, SOURCE_NAMES, stack, withoutGuarded } from "./layers";
import { lineOf } from "./line-of";
import { COMMAND_FORM, profileSchema, SECTIONS, type Settings, settingsSchema } from "./schema";
import { keysOf, type Table, valueAt } from "./tables";

const NOTICES = 20;

/** With any fault, the text cannot be used. A warning is about a key that is ignored, or a value that hides something. */
export type Check = { faults: string[]; warnings: string[] };

type Finding = { path: string[]; message: string };

/** Checks one of the two texts: by itself, and together with the other, which is taken to be sound. */
export function checkLayer(layers: Omit<Layers, "ceilings">, layer: "file" | "configuration"): Check {
  const toml = layers[layer];
  let table: Table;
  try {
    table = parse(toml);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const fault = explainSyntax(toml, error);
    return { faults: [oneLine(`${SOURCE_NAMES[layer]}, line ${error.line}: ${fault}.`)], warnings: [] };
  }
  const file = withoutGuarded(parse(layers.file));
  const alone = settingsSchema.safeParse(stack(layer === "file" ? file : table));
  const together = alone.success ? settingsSchema.safeParse(stack(file, parse(layers.configuration))) : alone;
  const faults = together.success
    ? contradictions(together.data)
    : together.error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
  const ignored = (layer === "file" ? guardedIn(table) : []).map((path) => ({
    path,
    message: "ignored, because it counts only in Settings → Configuration",
  }));
  const place = (findings: Finding[]) =>
    findings
      .slice(0, NOTICES)
      .map(
        ({ path, message }) =>
          `${SOURCE_NAMES[layer]}, line ${lineOf(toml, path)}: ${path.join(".")}: ${message}.`,
      )
      .map((notice) => clip(oneLine(notice), 1000));
  // What a refused value hides is the likelier cause.
  const odd = oddTexts(table);
  const causeOf = (fault: Finding) => odd.find(({ path }) => path.join() === fault.path.join()) ?? fault;
  const causes = faults.slice(0, NOTICES).map(causeOf);
  const warnings = [...ignored, ...unknownKeys(table), ...odd.filter((one) => !causes.includes(one))];
  return { faults: place(causes), warnings: place(warnings) };
}

function contradictions({ agent, agents }: Settings): Finding[] {
  const findings: Finding[] = [];
  for (const [name, { harness, command, credential }] of Object.entries(agents)) {
    const { needsCommand, credentials: usable } = HARNESS_TRAITS[harness];
    if (needsCommand && !command[0])
      findings.push({ path: ["agents", name, "command"], message: COMMAND_FORM });
    if (credential && !usable.includes(credential))
      findings.push({
        path: ["agents", name, "credential"],
        message: `${harness} needs ${usable.join(" or ")}`,
      });
  }
  const named = [
    { path: ["agent", "agent_id"], name: agent.agent_id },
    ...Object.entries(agent.by_type).map(([type, name]) => ({ path: ["agent", "by_type", type], name })),
  ];
  for (const { path, name } of named.filter(({ name }) => !Object.hasOwn(agents, name)))
    findings.push({ path, message: `add an [agents.${name}] section, or name a profile that has one` });
  return findings;
}

function unknownKeys(table: Table): Finding[] {
  const unknownIn = (path: string[], shape: object): Finding[] => {
    const known = Object.keys(shape);
    return keysOf(valueAt(table, path))
      .filter((key) => !known.includes(key))
      .slice(0, NOTICES)
      .map((key) => {
        const nearest = closest(key, known);
        const isNear = distance(key, nearest) <= Math.ceil(nearest.length / 2);
        const hint = isNear ? `did you mean ${nearest}` : `the keys here are ${known.join(", ")}`;
        return { path: [...path, key], message: `ignored, because Lazy has no such key (${hint})` };
      });
  };
  return [
    ...unknownIn([], settingsSchema.shape),
    ...Object.entries(SECTIONS).flatMap(([name, section]) => unknownIn([name], section.shape)),
    ...keysOf(table.agents).flatMap((name) => unknownIn(["agents", name], profileSchema.shape)),
  ];
}
