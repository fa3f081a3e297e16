import { type Table, valueAt } from "../settings/tables";
import { type Ecosystem, type Folder, type Proposal, proposeStages, quote } from "./folder";
import { namesPytest } from "./python-installer";
import { pip, REQUIREMENTS } from "./python-pip";
import { poetry } from "./python-poetry";
import { uv } from "./python-uv";

/**
 * The minor version of Python 3 to use if the project allows it: old enough that packages have wheels for it.
 */
const USUAL_MINOR = 13;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

function pythonVersion(project: Table): string {
  const range =
    valueAt(project, ["project", "requires-python"]) ??
    valueAt(project, ["tool", "poetry", "dependencies", "python"]);
  let minor = USUAL_MINOR;
  for (const [, sign = "", digits, patch] of String(range).matchAll(/([<>=~^!]{0,2}) ?3\.(\d{1,2})(\.)?/g)) {
    const named = Number(digits);
    if (sign === "<" || sign === "<=") minor = Math.min(minor, sign === "<" ? named - 1 : named);
    else if (["", "==", "~"].includes(sign) || (sign === "~=" && patch)) minor = named;
    else if (sign !== "!=") minor = Math.max(minor, named);
  }
  return `3.${minor}`;
}

/** The arguments after `python -m` that run the tests. Null if there are no tests. */
function testRunner(folder: Folder, declaresPytest: boolean): string | null {
  const tests = (marker: "pytest" | "unittest") =>
    folder.marked(marker).filter((path) => TEST_FILE.test(path));
  const [first] = tests("unittest");
  if (declaresPytest ? folder.paths.some((path) => TEST_FILE.test(path)) : tests("pytest").length)
    return "pytest";
  if (!first) return null;
  // unittest's discovery from the root only enters folders that are packages.
  const top = first.slice(0, Math.max(first.indexOf("/"), 0));
  return !top || folder.has(`${top}/__init__.py`) ? "unittest" : `unittest discover -s ${quote(top)}`;
}

function propose(folder: Folder): Proposal {
  const project = folder.toml("pyproject.toml");
  const listed = folder.paths.some(
    (path) => REQUIREMENTS.test(path) && /^pytest\b/im.test(folder.text(path) ?? ""),
  );
  const declared = namesPytest([
    project.project,
    project["dependency-groups"],
    valueAt(project, ["tool", "poetry"]),
    valueAt(project, ["tool", "uv"]),
  ]);
  const runner = testRunner(folder, listed || declared);
  const isPytest = runner === "pytest";
  const lockedBy = folder.has("uv.lock") ? uv : folder.has("poetry.lock") ? poetry : null;
  const { tools, python, ...installer } =
    lockedBy?.(folder, project, isPytest && !declared) ?? pip(folder, project, isPytest && !listed);
  const from = folder.name(installer.from);
  const stages = proposeStages(installer, from);
  const isDjango = folder.has("manage.py") && runner && !isPytest;
  const command = isDjango ? `${python} manage.py test` : `${python} -m ${runner}`;
  return {
    tools: [
      { name: "python", version: pythonVersion(project), from },
      ...tools.map((name) => ({ name, version: "latest", from })),
    ],
    ...stages,
    ...(runner && { check: { command, from } }),
    notes: [...stages.notes, ...(runner ? [] : [`No Python tests were found beside ${from}.`])],
  };
}

export const python: Ecosystem = {
  manifests: ["pyproject.toml", "setup.py", "requirements.txt"],
  reads: /(requirements|constraints)[^/]*\.txt$|(^|\/)requirements\/.*\.txt$|(^|\/)(uv\.toml|poetry\.lock)$/,
  propose,
};
