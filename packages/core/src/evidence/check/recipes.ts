import { valueAt } from "../../settings/tables";
import { fileName } from "../../text/file-name";
import { canonical, codeLines, entriesOf, readJson } from "../documents";

/** A named command: a script of `package.json`, a target or variable of a Makefile, or a recipe of a justfile. */
export type Recipe = { commands: string[]; needs: string[] };

export const MAKEFILES = ["Makefile", "makefile", "GNUmakefile"];
export const JUSTFILES = ["justfile", "Justfile"];

export const hasRecipes = (path: string): boolean =>
  ["package.json", ...MAKEFILES, ...JUSTFILES].includes(fileName(path));

function packageScripts(text: string): Map<string, Recipe> {
  return new Map(
    entriesOf(valueAt(readJson(text), ["scripts"])).map(([name, command]) => [
      name,
      { commands: [canonical(command)], needs: [`pre${name}`, `post${name}`] },
    ]),
  );
}

const variablesIn = (line: string) =>
  [...line.matchAll(/(?:\$[({]|\{\{ ?)(\w+)/g)].map(([, name]) => `$${name}`);

const TARGETS_PER_RULE = 20;

function makeTargets(text: string): Map<string, Recipe> {
  const recipes = new Map<string, Recipe>();
  const named = (name: string) => {
    const recipe = recipes.get(name) ?? { commands: [], needs: [] };
    recipes.set(name, recipe);
    return recipe;
  };
  let current: Recipe[] = [];
  for (const raw of text.replaceAll("\\\n", " ").split("\n")) {
    const [line] = codeLines(raw);
    if (!line) continue;
    const [, variable, value = ""] = /^(?:export )?(\w+) ?[:?+!]{0,2}=(.*)/.exec(line) ?? [];
    const [, targets, needs = ""] = /^([^:=]+)::?(.*)/.exec(line) ?? [];
    let [command, needed] = [line, variablesIn(line)];
    if (/^\s/.test(raw) && current.length) command = line.replace(/^@/, "");
    else if (variable) [current, command] = [[named(`$${variable}`)], value.trim()];
    else if (targets) {
      current = targets.trim().split(" ", TARGETS_PER_RULE).map(named);
      command = needs.trim();
      needed = [...needed, ...command.split(" ")];
    }
    for (const recipe of current) {
      if (command) recipe.commands.push(command);
      for (const name of needed) recipe.needs.push(name);
    }
    if (variable && !/^\s/.test(raw)) current = [];
  }
  return recipes;
}

export function readRecipes(path: string, text: string): Map<string, Recipe> {
  return fileName(path) === "package.json" ? packageScripts(text) : makeTargets(text);
}
