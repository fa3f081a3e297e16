import { parse } from "jsonc-parser";
import { isTable, keysOf, valueAt } from "../settings/tables";
import { fileName } from "../text/file-name";
import { type Folder, resolveFrom, type Stages } from "./folder";
import type { Manager } from "./node-manager";

const DEPENDENCIES = ["dependencies", "devDependencies", "optionalDependencies"];
const OVERRIDES = ["overrides", "resolutions", "pnpm"];
const SETTINGS = [".npmrc", ".yarnrc", ".yarnrc.yml", "pnpm-workspace.yaml"];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:devPreinstall)$/;
const ARCHIVE = /\.(tgz|tar|tar\.gz)$/;
/** Packages whose own install script reads the project's sources or writes to its .git. */
const READS_PROJECT = /^(@prisma\/client|msw|simple-git-hooks|lefthook|yorkie|ghooks|pre-commit)$/;

/** `json` is undefined if the file was not read. */
type Manifest = { path: string; json: unknown };
/** `path` is null outside the folder. */
type Local = { path: string | null; kind: "file" | "copy" | "link" };

function stringsIn(value: unknown, depth = 5): string[] {
  if (typeof value === "string") return [value];
  return isTable(value) && depth > 0
    ? Object.values(value).flatMap((inner) => stringsIn(inner, depth - 1))
    : [];
}

/** The archives, patches and folders of the repository that these versions name. */
function localsIn(file: string, versions: string[], linksFolders: boolean): Local[] {
  return versions.flatMap((version): Local[] => {
    const patch = /^(?:patch:[^#]*#)?(?:optional!)?([^:#]*\.(?:patch|diff))(?:::.*)?$/.exec(version)?.[1];
    // To Yarn, `~/` is the project's root.
    if (patch)
      return [
        { path: resolveFrom(patch.startsWith("~/") ? "" : file, patch.replace(/^~\//, "")), kind: "file" },
      ];
    const [, protocol, target] = /^(?:(file|link|portal|exec):|(?=\.\.?(?:\/|$)))(.*)$/.exec(version) ?? [];
    if (target === undefined) return [];
    const isLink = protocol === "link" || protocol === "portal" || linksFolders;
    const kind = ARCHIVE.test(target) || protocol === "exec" ? "file" : isLink ? "link" : "copy";
    return [{ path: resolveFrom(file, target), kind }];
  });
}

/** Whether installing this package of the project runs a script of its own, or links one of its files. */
function needsSources(folder: Folder, { path, json }: Manifest): boolean {
  if (json === undefined || folder.has(path.replace(/package\.json$/, "binding.gyp"))) return true;
  const hasPrograms = valueAt(json, ["bin"]) ?? valueAt(json, ["directories", "bin"]);
  return (
    keysOf(valueAt(json, ["scripts"])).some((name) => INSTALL_SCRIPT.test(name)) ||
    (path !== "package.json" && hasPrograms !== undefined)
  );
}

function readersOfProject({ json }: Manifest): string[] {
  // husky had an install script up to version 4.
  const isOldHusky = (name: string, range: unknown) => name === "husky" && /^\D*[0-4]\b/.test(String(range));
  return DEPENDENCIES.flatMap((key) =>
    keysOf(valueAt(json, [key])).filter(
      (name) => READS_PROJECT.test(name) || isOldHusky(name, valueAt(json, [key, name])),
    ),
  );
}

/** Whether a workspace may lie in a submodule, whose files are not the repository's own. */
function mayUseSubmodule(folder: Folder, manifest: unknown): boolean {
  const listed = valueAt(manifest, ["workspaces", "packages"]) ?? valueAt(manifest, ["workspaces"]) ?? [];
  const patterns = [listed, (folder.text("pnpm-workspace.yaml") ?? "").split(/[\s"',[\]]+/)].flat();
  const topOf = (path: unknown) => (typeof path === "string" ? path.replace(/^\.\//, "").split("/")[0] : "");
  const tops = new Set(patterns.map(topOf));
  const submodules = [...(folder.text(".gitmodules") ?? "").matchAll(/^[ \t]*path *= *(.+)/gm)];
  return submodules.some(([, path]) => [topOf(path), "*", "**"].some((top) => tops.has(top)));
}

/** Why even the dependencies cannot be installed without the sources. */
function obstacleOf(
  folder: Folder,
  manager: Manager,
  manifests: Manifest[],
  settings: string,
): string | undefined {
  const committed = folder.paths.find((path) => /^(node_modules\/|\.yarn\/cache\/|\.pnp\.c?js$)/.test(path));
  if (committed) return `${folder.name(committed)} is committed`;
  if (/^yarn-offline-mirror /m.test(settings)) return "Yarn keeps a mirror in the repository";
  if (manager.install.includes("--no-immutable")) return "Yarn has to write a lock file";
  if (mayUseSubmodule(folder, manifests[0]?.json)) return "a workspace may be in a submodule";
  const isInjected = ({ json }: Manifest) => {
    const meta = valueAt(json, ["dependenciesMeta"]);
    return keysOf(meta).some((name) => valueAt(meta, [name, "injected"]));
  };
  if (/^inject-?workspace-?packages\W+true/im.test(settings) || manifests.some(isInjected))
    return "pnpm copies the workspace's sources";
  const hooks = [".pnpmfile.cjs", ".pnpmfile.mjs"].find((file) =>
    /["']\.\.?\//.test(folder.text(file) ?? ""),
  );
  return hooks && `${folder.name(hooks)} reads other files`;
}

/** Puts the dependencies in `install`, and whatever needs the project's sources in `setup`. */
export function nodeStages(folder: Folder, manager: Manager, hasWorkspaces: boolean): Stages {
  const whole = (whyNot: string) => ({ setup: manager.install, whyNot });
  const settings = SETTINGS.map((file) => folder.text(file) ?? "").join("\n");
  const words = settings.replace(/^[ \t]*[#;].*/gm, "").split(/[\s"'=,]+/);
  const linksFolders = manager.name === "npm" && !/^install-links\W+true/m.test(settings);

  const manifests: Manifest[] = [];
  const locals = localsIn(
    "",
    words.filter((word) => /^file:|\.(patch|diff)$/.test(word)),
    linksFolders,
  );
  const members = folder.paths.filter((path) => hasWorkspaces && fileName(path) === "package.json");
  // The set grows as local dependencies are found.
  const paths = new Set(["package.json", ...members]);
  for (const path of paths) {
    const json: unknown = parse(folder.text(path) ?? "");
    manifests.push({ path, json });
    const versions = [...DEPENDENCIES, ...OVERRIDES].flatMap((key) => stringsIn(valueAt(json, [key])));
    for (const local of localsIn(path, versions, linksFolders)) {
      locals.push(local);
      if (folder.has(`${local.path}/package.json`)) paths.add(`${local.path}/package.json`);
    }
  }

  const obstacle = obstacleOf(folder, manager, manifests, settings);
  if (obstacle) return whole(obstacle);
  const isTracked = (path: string) =>
    folder.has(path) || folder.paths.some((own) => own.startsWith(`${path}/`));
  const untracked = [...new Set(locals.map(({ path }) => path))].find((path) => path && !isTracked(path));
  if (untracked) return whole(`${folder.name(untracked)} is not among the repository's own files`);
  const copied = locals.filter(({ kind }) => kind !== "link");
  if (copied.some(({ path }) => !path))
    return whole("a dependency is copied from the project or from beside it");
  const folders = copied.flatMap(({ path, kind }) => (kind === "copy" ? `${path}/` : []));
  const isCopied = ({ path }: Manifest) => folders.some((prefix) => path.startsWith(prefix));
  if (manifests.some((manifest) => isCopied(manifest) && needsSources(folder, manifest)))
    return whole("a dependency is built from the repository's sources");

  // Settings name files too: a certificate, Yarn's own release, its plug-ins.
  const files = [...copied.map(({ path }) => path), ...words.map((word) => resolveFrom("", word))];
  const inputs = [...folders, ...files.flatMap((path) => (path && folder.has(path) ? path : []))];
  const readers = [...new Set(manifests.flatMap(readersOfProject))];
  const isPlain =
    readers.length === 0 &&
    locals.every(({ path }) => path !== null) &&
    !manifests.some((manifest) => needsSources(folder, manifest));
  if (isPlain) return { install: manager.install, inputs };
  if (!manager.halves) return whole(`${manager.name} would run scripts that need the sources`);
  const { install, setup } = manager.halves;
  const rebuild = manager.rebuild && readers.length > 0 ? ` && ${manager.rebuild} ${readers.join(" ")}` : "";
  return { install, inputs, setup: setup + rebuild };
}
