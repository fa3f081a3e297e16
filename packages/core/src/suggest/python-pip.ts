import { keysOf, type Table, valueAt } from "../settings/tables";
import { type Folder, quote, resolveFrom } from "./folder";
import { type Installer, withPytest } from "./python-installer";

export const REQUIREMENTS = /^(requirements([-_/](dev|tests?|testing))?|(dev|tests?)[-_]requirements)\.txt$/;
/** Back ends that compile nothing, so the sources can be imported as they are. */
const PURE_BACK_END = /^(flit_core|hatchling|poetry|pdm|uv_build)/;
const INCLUDE = /^(?:-[rc] *|--(?:requirement|constraint)[ =]+)(.+)$/;
const PIP = ".venv/bin/pip install";

/** Whether a line of a requirements file names a file or folder, as `-e .` and `--find-links wheels` do. */
function isLocal(line: string): boolean {
  const target = line.replace(/^(-[efi] *|--(editable|find-links|(extra-)?index-url)[ =]+)/, "");
  if (/\bfile:/.test(target)) return true;
  if (/:\/\/|^-|^\$\{/.test(target)) return false;
  return target !== line || /^\.|^[^\s;]*(\/|\.(whl|zip|tar\.gz)\b)/.test(target);
}

/** A requirements file and those that it includes. Null if one needs the sources, or was not read. */
function filesOf(folder: Folder, list: string): string[] | null {
  // The set grows as includes are found.
  const files = new Set([list]);
  for (const file of files) {
    const text = folder.text(file);
    if (text === undefined) return null;
    for (const written of text.split("\n")) {
      const line = written.replace(/(^|\s)#.*/, "").trim();
      const included = INCLUDE.exec(line)?.[1];
      if (included === undefined ? isLocal(line) : resolveFrom(file, included) === null) return null;
      if (included && !/^https?:/.test(included)) files.add(resolveFrom(file, included) ?? "");
    }
  }
  return [...files];
}

/** Without the sources, pip would take the project from the index if a dependency group names it. */
function groupsNameProject(project: Table): boolean {
  const nameOf = (requirement: unknown) =>
    /^[\w.-]*/
      .exec(String(requirement))?.[0]
      .toLowerCase()
      .replace(/[-_.]+/g, "-");
  const groups = project["dependency-groups"];
  const names = keysOf(groups).flatMap((group) =>
    [valueAt(groups, [group])]
      .flat()
      .filter((entry) => typeof entry === "string")
      .map(nameOf),
  );
  const own = valueAt(project, ["project", "name"]);
  return typeof own !== "string" || names.includes(nameOf(own));
}

export function pip(folder: Folder, project: Table, needsPytest: boolean): Installer {
  const lists = folder.paths.filter((path) => REQUIREMENTS.test(path));
  const from = ["pyproject.toml", "setup.py", ...lists].find(folder.has) ?? "";
  const isPackage = folder.has("setup.py") || project.project || valueAt(project, ["tool", "poetry"]);
  const needsNothing =
    project.project &&
    PURE_BACK_END.test(String(valueAt(project, ["build-system", "build-backend"]))) &&
    ![valueAt(project, ["project", "dependencies"]) ?? []].flat().length &&
    !String(valueAt(project, ["project", "dynamic"])).includes("dependencies");
  const extras = valueAt(project, ["project", "optional-dependencies"]);
  const extra = withPytest(extras) ?? keysOf(extras).find((name) => /^test/.test(name));
  const group = extra ? undefined : withPytest(project["dependency-groups"]);

  // An argument with no `reads` needs the sources.
  const wanted: { argument: string; reads: string[] | null }[] = [
    ...lists.map((path) => ({ argument: `-r ${path}`, reads: filesOf(folder, path) })),
    ...(group
      ? [{ argument: `--group ${quote(group)}`, reads: isPackage && groupsNameProject(project) ? null : [] }]
      : []),
    ...(needsPytest && !group && !withPytest(extras) ? [{ argument: "pytest", reads: [] }] : []),
  ];
  if (isPackage && (wanted.length || extra || !needsNothing))
    wanted.push({ argument: `-e ${quote(extra ? `.[${extra}]` : ".")}`, reads: null });
  if (!wanted.length) {
    const inSrc = folder.paths.some((path) => path.startsWith("src/"));
    return { tools: [], from, python: `${inSrc ? "PYTHONPATH=src " : ""}python3` };
  }

  const installer = { tools: [], from, python: ".venv/bin/python" };
  // `--group` came with pip 25.1.
  const venv = `python3 -m venv .venv${group ? ` && ${PIP} --upgrade pip` : ""}`;
  const installing = (some: typeof wanted) => `${PIP} ${some.map(({ argument }) => argument).join(" ")}`;
  const early = wanted.filter(({ reads }) => reads);
  if (!early.length)
    return {
      ...installer,
      setup: `${venv} && ${installing(wanted)}`,
      whyNot: "pip needs the sources to install them",
    };
  return {
    ...installer,
    install: `${venv} && ${installing(early)}`,
    inputs: early.flatMap(({ reads }) => reads ?? []),
    // With every argument again, the lists' pins also hold for what the project itself depends on.
    ...(early.length < wanted.length && { setup: installing(wanted) }),
  };
}
