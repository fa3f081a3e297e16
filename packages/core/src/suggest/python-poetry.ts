import { type Table, valueAt } from "../settings/tables";
import { type Folder, quote, resolveFrom } from "./folder";
import { type Installer, withPytest } from "./python-installer";

/** The paths of the lock file's packages that are a local `file` or `directory`. */
function sourcesOf(folder: Folder, type: string): (string | null)[] {
  const source = new RegExp(`^type = "${type}"\\nurl = "(.*)"$`, "gm");
  return [...(folder.text("poetry.lock") ?? "").matchAll(source)].map(([, url = ""]) => resolveFrom("", url));
}

export function poetry(folder: Folder, project: Table, lacksPytest: boolean): Installer {
  // mise installs Python's programs with uv.
  const installer = { tools: ["uv", "pipx:poetry"], from: "poetry.lock", python: "poetry run python" };
  const settings = valueAt(project, ["tool", "poetry"]);
  const groups = valueAt(settings, ["group"]);
  const group = withPytest(groups);
  const extra = withPytest(valueAt(project, ["project", "optional-dependencies"]));
  let command = "poetry install --no-interaction";
  if (group && valueAt(groups, [group, "optional"])) command += ` --with ${quote(group)}`;
  if (!group && extra) command += ` --extras ${quote(extra)}`;
  const pytest = lacksPytest ? " && poetry run pip install pytest" : "";
  const whole = (whyNot: string) => ({ ...installer, setup: command + pytest, whyNot });

  if (valueAt(settings, ["requires-plugins"])) return whole("Poetry's plug-ins may read the sources or .git");
  const archives = sourcesOf(folder, "file");
  if (archives.includes(null)) return whole("a dependency lies outside its folder");
  const hasFolders = sourcesOf(folder, "directory").length > 0;
  // Poetry reads the licence whenever it loads the project.
  const licence = resolveFrom("", String(valueAt(project, ["project", "license", "file"]) ?? ""));
  return {
    ...installer,
    // Poetry otherwise names the environment after the project's path, which differs with no sandbox.
    install: `POETRY_VIRTUALENVS_IN_PROJECT=true ${command} --no-root${hasFolders ? " --no-directory" : ""}${pytest}`,
    inputs: [...archives, licence].flatMap((path) => (path && folder.has(path) ? path : [])),
    ...((hasFolders || valueAt(settings, ["package-mode"]) !== false) && { setup: command }),
  };
}
