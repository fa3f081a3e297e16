import { valueAt } from "../settings/tables";
import { fileName } from "../text/file-name";
import { changedKeys, type Finding, isForeign, oldPathOf, type ReadFile } from "./diff-file";
import { canonical, codeLines, entriesOf, readIni, readJson, readToml, xmlElements } from "./documents";

type Dependency = [name: string, version: string];

const tableOf = (table: unknown): Dependency[] =>
  entriesOf(table)
    // A crate of the same workspace has a version too, which each release raises.
    .filter(([, value]) => !valueAt(value, ["path"]) && !canonical(value).startsWith("workspace:"))
    .map(([name, value]) => [name, canonical(value)]);

const tablesAt = (data: unknown, places: string[]) =>
  places.flatMap((place) => tableOf(valueAt(data, place.split("."))));

const requirement = (line: string): Dependency => [
  /^\w[\w.-]*/.exec(line)?.[0].toLowerCase() ?? line,
  line.replace(/[\s"'\\]/g, "").toLowerCase(),
];

const requirements = (list: unknown) =>
  entriesOf(list).flatMap(([, line]) => (typeof line === "string" ? [requirement(line)] : []));

function pyproject(text: string): Dependency[] {
  const data = readToml(text);
  const groups = (...keys: string[]) => entriesOf(valueAt(data, keys)).map(([, group]) => group);
  return [
    ...[
      valueAt(data, ["project", "dependencies"]),
      valueAt(data, ["build-system", "requires"]),
      valueAt(data, ["tool", "uv", "dev-dependencies"]),
      ...groups("project", "optional-dependencies"),
      ...groups("dependency-groups"),
    ].flatMap(requirements),
    ...tablesAt(data, ["tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.uv.sources"]),
    ...groups("tool", "poetry", "group").flatMap((group) => tablesAt(group, ["dependencies"])),
  ];
}

function cargo(text: string): Dependency[] {
  const data = readToml(text);
  const inner = (key: string) => entriesOf(valueAt(data, [key])).map(([, table]) => table);
  return [
    ...[data, valueAt(data, ["workspace"]), ...inner("target")].flatMap((table) =>
      tablesAt(table, ["dependencies", "dev-dependencies", "build-dependencies"]),
    ),
    ...inner("patch").flatMap(tableOf),
  ];
}

function goModules(text: string): Dependency[] {
  return text.split("\n").flatMap((line): Dependency[] => {
    const words = (line.split("//", 1)[0] ?? "").trim().split(/\s+/);
    const [name = "", ...rest] = /^(require|replace)$/.test(words[0] ?? "") ? words.slice(1) : words;
    return name.includes(".") && rest.length > 0 && !/^[v[]\d?\./.test(name) ? [[name, rest.join(" ")]] : [];
  });
}

function maven(text: string): Dependency[] {
  const [properties = ""] = xmlElements(text, "properties");
  const values = new Map(
    [...properties.matchAll(/<([\w.-]+)>([^<]*)/g)].map(([, name, value]) => [`\${${name}}`, value]),
  );
  const artifacts = ["dependency", "plugin", "parent"].flatMap((name) => xmlElements(text, name));
  const first = (xml: string, name: string) => xmlElements(xml, name)[0] ?? "";
  // The modules of one project share a group, and each release raises their versions.
  const own = first(
    text.replace(/<parent>[\s\S]*?(<\/parent>|$)/, "").split(/<(?:dependenc|build)/, 1)[0] ?? "",
    "groupId",
  );
  const group = own || first(text, "groupId");
  return artifacts
    .filter((xml) => first(xml, "groupId") !== group)
    .map((xml) => [first(xml, "artifactId"), values.get(first(xml, "version")) ?? first(xml, "version")]);
}

function gradle(text: string): Dependency[] {
  return text.split("\n").flatMap((line): Dependency[] => {
    const [, name, version = ""] =
      /^\s*\w[\w (]{0,60}["']([\w.-]+:[\w.-]+)(:[^"']*)?["']/.exec(line) ??
      /^\s*\w+[ (](libs\.[\w.]+)/.exec(line) ??
      /^\s*id[ (]["']([\w.-]+)["']\)? version (.*)/.exec(line) ??
      [];
    return name ? [[name, version]] : [];
  });
}

const NPM = [
  "dependencies",
  "devDependencies",
  "peerDependencies",
  "optionalDependencies",
  "overrides",
  "resolutions",
  "pnpm.overrides",
];

const MANIFESTS: [path: RegExp, read: (text: string) => Dependency[]][] = [
  [/(^|\/)package\.json$/, (text) => tablesAt(readJson(text), NPM)],
  [/(^|\/)composer\.json$/, (text) => tablesAt(readJson(text), ["require", "require-dev"])],
  [/(^|\/)pyproject\.toml$/, pyproject],
  [/(^|\/)Pipfile$/, (text) => tablesAt(readToml(text), ["packages", "dev-packages"])],
  [
    /(requirements|constraints)([\w.-]{0,40}|\/[\w.-]{1,40})\.(txt|in)$/,
    (text) =>
      codeLines(text)
        .filter((line) => !line.startsWith("--hash"))
        .map(requirement),
  ],
  [
    /(^|\/)setup\.cfg$/,
    (text) => [...readIni(text)].filter(([key]) => /^options\.(install_requires|extras_require\.)/.test(key)),
  ],
  [
    /(^|\/)setup\.py$/,
    (text) =>
      [
        ...(/install_requires ?= ?\[((?:"[^"\n]*"|'[^'\n]*'|[^\]"'])*)/.exec(text)?.[1] ?? "").matchAll(
          /["'](\w[^"'\n]*)/g,
        ),
      ].map(([, line = ""]) => requirement(line)),
  ],
  [/(^|\/)Cargo\.toml$/, cargo],
  [/(^|\/)go\.mod$/, goModules],
  [/(^|\/)pom\.xml$/, maven],
  [/(^|\/)build\.gradle(\.kts)?$/, gradle],
  [/\.versions\.toml$/, (text) => tablesAt(readToml(text), ["versions", "libraries", "plugins"])],
  [
    /(^|\/)Gemfile$/,
    (text) =>
      codeLines(text).flatMap((line) => (line.startsWith("gem ") ? [requirement(line.slice(5))] : [])),
  ],
];

const LOCK_FILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|bun\.lockb?|gradle\.lockfile|(yarn|deno|Cargo|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock)$/;

export const isLockFile = (path: string): boolean => LOCK_FILE.test(fileName(path));

const readerOf = (path: string) => MANIFESTS.find(([pattern]) => pattern.test(path))?.[1];

export function mayListDependencies(path: string): boolean {
  return !isForeign(path) && (isLockFile(path) || readerOf(path) !== undefined);
}

function listed(path: string, text: string): Map<string, string> {
  const versions = new Map<string, Set<string>>();
  for (const [name, version] of readerOf(path)?.(text) ?? [])
    versions.set(name, (versions.get(name) ?? new Set<string>()).add(version));
  return new Map([...versions].map(([name, all]) => [name, [...all].sort().join()]));
}

/** A package from outside has a checksum or an address. The project's own, whose version a release raises, has none. */
function locked(text: string): string {
  const pins = text.match(
    /(?:sha\d+[-:]|h1:|checksum ?[:=] "?)[\w+/=]{20,}|(?:https?|git\+ssh):\/\/[^\s":]{1,300}\.(?:tgz|git#\w+)/g,
  );
  return pins ? [...new Set(pins)].sort().join() : text;
}

/** The dependencies that a change adds, removes or moves to another version. A lock file is named as a whole. */
export function dependencyChanges(files: ReadFile[]): Finding[] {
  const lists = files.filter(({ path }) => mayListDependencies(path));
  const ownPackages = new Set(
    lists.flatMap(({ path, after }) =>
      fileName(path) === "package.json" ? [valueAt(readJson(after), ["name"])] : [],
    ),
  );
  return lists.flatMap((file) => {
    const { path, before, after, binary } = file;
    if (isLockFile(path)) return binary || locked(before) !== locked(after) ? [{ path, name: "" }] : [];
    return changedKeys(listed(oldPathOf(file), before), listed(path, after))
      .filter((name) => !ownPackages.has(name))
      .map((name) => ({ path, name }));
  });
}
