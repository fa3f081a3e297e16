import { type Table, valueAt } from "../settings/tables";
import { fileName } from "../text/file-name";
import { type Folder, quote } from "./folder";
import { type Installer, withPytest } from "./python-installer";

/** Whether uv's settings name a folder as an index of packages. */
function hasLocalIndex(settings: unknown): boolean {
  const listOf = (key: string): unknown[] => [valueAt(settings, [key]) ?? []].flat();
  return ["find-links", "index", "index-url", "extra-index-url"]
    .flatMap(listOf)
    .some((index) => !/^https?:/.test(String(valueAt(index, ["url"]) ?? index)));
}

function hasPathDependency(project: Table): boolean {
  const places = [valueAt(project, ["tool", "uv", "sources"]), project.project, project["dependency-groups"]];
  return /"path":|@ *file:/.test(JSON.stringify(places));
}

export function uv(folder: Folder, project: Table, lacksPytest: boolean): Installer {
  const installer = { tools: ["uv"], from: "uv.lock", python: "uv run --no-sync python" };
  const settings = valueAt(project, ["tool", "uv"]);
  const group = withPytest(project["dependency-groups"]);
  const extra = withPytest(valueAt(project, ["project", "optional-dependencies"]));
  const usual = [valueAt(settings, ["default-groups"]) ?? "dev"].flat();
  let choice = valueAt(settings, ["workspace"]) ? " --all-packages" : "";
  if (group && !usual.includes(group) && !usual.includes("all")) choice += ` --group ${quote(group)}`;
  if (!group && extra) choice += ` --extra ${quote(extra)}`;
  const pytest = lacksPytest ? " && uv pip install pytest" : "";
  if ([settings, folder.toml("uv.toml")].some(hasLocalIndex))
    return {
      ...installer,
      setup: `uv sync --locked${choice}${pytest}`,
      whyNot: "an index is a local folder",
    };

  const hasPaths = folder.paths.some(
    (path) => fileName(path) === "pyproject.toml" && hasPathDependency(folder.toml(path)),
  );
  // `--no-install-local` covers the workspace too, but older releases lack it. `--locked` would build the
  // project to learn a dynamic version, so only `setup` checks the lock file.
  const skip = hasPaths ? "--no-install-local" : "--no-install-workspace";
  return {
    ...installer,
    install: `uv sync --frozen ${skip}${choice}${pytest}`,
    setup: `uv sync --locked${choice}${lacksPytest ? " --inexact" : ""}`,
  };
}
