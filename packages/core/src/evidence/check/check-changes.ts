import { valueAt } from "../../settings/tables";
import type { ChangedFile } from "../../tasks/views";
import { fileName } from "../../text/file-name";
import { type Finding, folderOf, isForeign, oldPathOf, type ReadFile } from "../diff-file";
import { canonical, codeLines, readToml } from "../documents";
import { mayHoldTests, readTests } from "../tests/read-tests";
import { fingerprint, tokenize } from "../tokens";
import { followCheck, type Reach, type ReadBase } from "./follow-check";
import { hasRecipes, readRecipes } from "./recipes";
import { isHarmlessConfig, mayConfigureRunner, runnerConfig } from "./runner-config";

/** `command` is `accept_check`, or empty. `settingsPaths` are `lazy.toml` and whatever it links to. */
export type Check = { command: string; settingsPaths: string[] };

const SCRIPT =
  /\.(ba)?sh$|(^|\/)(\.?(scripts?|bin|tools|ci|hack|infra))\/|(^|\/)[^/]*(check|test|verify|config)[^/]*$/;

/** Whether a file could be one that the check runs. Only then is the check followed. */
function mayBeScript(file: ChangedFile, { command }: Check): boolean {
  if (file.change === "added" || file.binary) return false;
  const path = oldPathOf(file);
  if (command.includes(fileName(path)) || file.old_mode === "100755") return true;
  return !mayHoldTests(path) && SCRIPT.test(path.slice(-200));
}

export function mayChangeCheck(file: ChangedFile, check: Check): boolean {
  const isConfig = (path: string) =>
    hasRecipes(path) || mayConfigureRunner(path) || check.settingsPaths.includes(path);
  return (
    !isForeign(file.path) && (isConfig(file.path) || isConfig(oldPathOf(file)) || mayBeScript(file, check))
  );
}

const acceptCheckIn = (toml: string) => canonical(valueAt(readToml(toml), ["automation", "accept_check"]));

/** `runs` is what a changed script or target runs now. */
type CheckChange = Finding & { runs?: string | undefined };

function changedRecipes(file: ReadFile, reach: Reach): CheckChange[] {
  const path = oldPathOf(file);
  const [before, after] = [readRecipes(path, file.before), readRecipes(file.path, file.after)];
  // A first `test` script weakens nothing, but a new `pretest` can.
  const isRun = (name: string) => before.has(name) || before.has(name.replace(/^(pre|post)/, ""));
  return [...(reach.recipes.get(path) ?? [])]
    .filter(
      (name) => isRun(name) && before.get(name)?.commands.join("\n") !== after.get(name)?.commands.join("\n"),
    )
    .map((name) => ({
      path: file.path,
      name: `"${name}" in ${file.path}`,
      runs: after.get(name)?.commands.join("; "),
    }));
}

function isScriptChanged({ path, before, after, change }: ReadFile): boolean {
  if (change !== "modified") return true;
  if (mayHoldTests(path)) {
    // The rules for tests judge a file with test cases. In a script of bare assertions, adding is ordinary.
    const kept = new Set(codeLines(after));
    return readTests(path, before).length === 0 && codeLines(before).some((line) => !kept.has(line));
  }
  const meaning = (text: string) =>
    /\.([cm]?[jt]s|jsonc?)$/.test(path)
      ? fingerprint(tokenize(text, "javascript"))
      : codeLines(text).join("\n");
  return meaning(before) !== meaning(after);
}

const MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;

/** The changes to what the check runs, and to how the test runner is configured. */
export async function checkChanges(
  files: ReadFile[],
  check: Check,
  readBase: ReadBase,
): Promise<CheckChange[]> {
  const suspects = files.filter((file) => mayChangeCheck(file, check));
  const withRecipes = new Map(
    suspects
      .filter((file) => file.change !== "added" && hasRecipes(oldPathOf(file)))
      .map((file) => [oldPathOf(file), file.before]),
  );
  const reach: Reach =
    withRecipes.size > 0 || suspects.some((file) => mayBeScript(file, check))
      ? await followCheck(
          check.command,
          [...withRecipes.keys()],
          async (path) => withRecipes.get(path) ?? readBase(path),
        )
      : { files: new Set(), recipes: new Map() };
  // A package that comes or goes as a whole brings its configuration with it.
  const wholePackages = new Set(
    files
      .filter(({ path, change }) => /added|deleted/.test(change) && MANIFEST.test(fileName(path)))
      .map(({ path, change }) => `${change} ${folderOf(path)}`),
  );

  return suspects.flatMap((file) => {
    const { path, before, after, change } = file;
    const oldPath = oldPathOf(file);
    const names: string[] = [];
    if (
      check.settingsPaths.includes(oldPath) &&
      acceptCheckIn(before) !== acceptCheckIn(path === oldPath ? after : "")
    )
      names.push(`accept_check in ${oldPath}`);
    if (wholePackages.has(`${change} ${folderOf(path)}`) && folderOf(path)) return [];
    const recipes = withRecipes.has(oldPath) ? changedRecipes(file, reach) : [];
    const isFirst =
      change === "added" && (wholePackages.has(`added ${folderOf(path)}`) || isHarmlessConfig(path, after));
    if (!isFirst && runnerConfig(oldPath, before) !== runnerConfig(path, after))
      names.push(`the test settings in ${path}`);
    else if (
      change !== "added" &&
      reach.files.has(oldPath) &&
      !mayConfigureRunner(oldPath) &&
      isScriptChanged(file)
    )
      names.push(oldPath);
    return [...recipes, ...names.map((name) => ({ path, name }))];
  });
}
