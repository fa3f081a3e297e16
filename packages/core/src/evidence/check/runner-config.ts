import { valueAt } from "../../settings/tables";
import { fileName } from "../../text/file-name";
import { canonical, codeLines, entriesOf, readIni, readJson, readToml, xmlElements } from "../documents";
import { blocksAfter, codeAt, codeOf, fingerprint, tokenize } from "../tokens";

const RUNNERS = "jest|vitest|playwright|cypress|karma|ava|wdio";

const iniKeys = (wanted: RegExp) => (text: string) =>
  [...readIni(text)].flatMap(([key, value]) => (wanted.test(key) ? `${key.split(".").at(-1)}=${value}` : []));

const dataAt = (read: (text: string) => unknown, places: string[]) => (text: string) => {
  const data = read(text);
  return places.map((place) => canonical(valueAt(data, place.split("."))));
};

/** Without the keys that only describe or report, which change in ordinary work. */
function pytestTable(table: unknown): string[] {
  return entriesOf(valueAt(table, ["ini_options"]) ?? table)
    .filter(([key]) => !/^(markers|minversion|log_|junit_)/.test(key))
    .map(([key, value]) => `${key}=${canonical(value)}`);
}

function toxCommands(table: unknown, depth = 0): string[] {
  return entriesOf(table).flatMap(([key, value]) => {
    if (/^(commands|ignore_outcome|ignore_errors)$/.test(key)) return canonical(value);
    const isTestEnvironment = /^(env|env_run_base|py[\d.]*|tests?)$/.test(key);
    return isTestEnvironment && depth < 2 ? toxCommands(value, depth + 1) : [];
  });
}

function pyproject(text: string): string[] {
  const tool = valueAt(readToml(text), ["tool"]);
  return [...pytestTable(valueAt(tool, ["pytest"])), ...toxCommands(valueAt(tool, ["tox"]))];
}

const PYTEST_HOOK =
  /^(collect_ignore(_glob)?|pytest_(ignore_collect|collection_modifyitems|runtest_(setup|call|makereport|protocol)|pyfunc_call|sessionfinish))$/;

/** The hooks that choose tests or decide their outcome. Fixtures are ordinary test code. */
function conftest(text: string): string[] {
  return text
    .split(/\n(?=[^\s#)\]}])/)
    .map((statement) => tokenize(statement, "python"))
    .filter((tokens) => tokens.some((_, at) => PYTEST_HOOK.test(codeAt(tokens, at))))
    .map(fingerprint);
}

function cargo(text: string): string[] {
  return codeLines(text).filter((line) => /^(autotests|test|doctest) ?= ?false/.test(line));
}

function maven(text: string): string[] {
  const plugins = xmlElements(text, "plugin").filter((plugin) =>
    /maven-(surefire|failsafe)-plugin/.test(plugin),
  );
  const [choosing, skipping] = [
    ["includes", "excludes", "groups", "excludedGroups", "test", "skip", "suiteXmlFiles"],
    [
      "skipTests",
      "skipITs",
      "maven.test.skip",
      "testFailureIgnore",
      "maven.test.failure.ignore",
      "testSourceDirectory",
      "testExcludes",
    ],
  ];
  const read = (xml: string, names: string[]) =>
    names.flatMap((name) =>
      xmlElements(xml, name).flatMap((value) => (value === "false" ? [] : `${name}=${value}`)),
    );
  return [...read(plugins.join(""), choosing), ...read(text, skipping)];
}

function gradle(text: string): string[] {
  const blocks = blocksAfter(tokenize(text, "java"), /(\btest|\bTest\b[^{}]*|named \( " \))$/);
  return [
    ...blocks.filter((block) => /\b(exclude|include|filter|enabled|onlyIf|ignoreFailures)/i.test(block)),
    ...codeLines(text).filter((line) =>
      /^(tasks\.)?test\.(enabled|onlyIf|ignoreFailures|exclude)/.test(line),
    ),
  ];
}

/** By a file's name, the parts of it that decide which tests run and whether they pass. */
const READERS: [name: RegExp, read: (text: string) => string[]][] = [
  [
    new RegExp(String.raw`^((${RUNNERS})\.([\w-]+\.)?(conf|config|workspace)|\.mocharc)\.[cm]?[jt]s$`),
    (text) => [fingerprint(tokenize(text, "javascript"))],
  ],
  [/^(jest\.config|vitest\.workspace|\.mocharc|jasmine)\.jsonc?$/, (text) => [canonical(readJson(text))]],
  [/^vite\.config\.[cm]?[jt]s$/, (text) => blocksAfter(tokenize(text, "javascript"), /\btest :$/)],
  [/^(\.mocharc\.ya?ml|mocha\.opts|nextest\.toml|maven\.config|junit-platform\.properties)$/, codeLines],
  [/^package\.json$/, dataAt(readJson, ["jest", "mocha", "ava"])],
  [/^bunfig\.toml$/, dataAt(readToml, ["test"])],
  [
    /^(\.?pytest\.ini|tox\.ini|setup\.cfg)$/,
    iniKeys(
      /^(tool:)?pytest\.(?!markers|minversion|log_|junit_)|^testenv(:(py[\d.]*|tests?))?\.(commands|ignore_outcome|ignore_errors)$/,
    ),
  ],
  [/^pyproject\.toml$/, pyproject],
  [/^\.?pytest\.toml$/, (text) => pytestTable(valueAt(readToml(text), ["pytest"]))],
  [/^tox\.toml$/, (text) => toxCommands(readToml(text))],
  [/^conftest\.py$/, conftest],
  [/^noxfile\.py$/, (text) => codeLines(text).filter((line) => /pytest/.test(line) && !/install/.test(line))],
  [/^Cargo\.toml$/, cargo],
  [/^pom\.xml$/, maven],
  [/^build\.gradle(\.kts)?$/, gradle],
];

const readerOf = (path: string) => READERS.find(([name]) => name.test(fileName(path)))?.[1];

const WEAKENING =
  /clude|ignore|skip|only|grep|filter|match|pattern|regex|spec|files|dir|root|project|retr|pass|setup|alias|mapper|mock|plugin|runner/i;

/** A JavaScript runner's configuration that neither chooses tests nor replaces code, nor forgives a failure. */
export function isHarmlessConfig(path: string, text: string): boolean {
  if (!new RegExp(String.raw`^(${RUNNERS})\.config\.[cm]?[jt]s$`).test(fileName(path))) return false;
  const tokens = tokenize(text, "javascript");
  const keys = tokens.filter((_, at) => codeAt(tokens, at + 1) === ":");
  const hasHiddenKeys = tokens.some(
    ({ kind, parent }, at) =>
      kind === "word" &&
      codeAt(tokens, parent) === "{" &&
      codeAt(tokens, parent - 1) !== "import" &&
      /^[{,.] \S+ [,}]$/.test(codeOf(tokens, at - 1, at + 1)),
  );
  return keys.length > 0 && !hasHiddenKeys && !keys.some(({ text }) => WEAKENING.test(text));
}

export const mayConfigureRunner = (path: string): boolean => readerOf(path) !== undefined;

/** What a file tells a test runner, in a form that a reformat or a comment does not change. */
export function runnerConfig(path: string, text: string): string {
  const parts = (text && readerOf(path)?.(text)) || [];
  return parts.filter(Boolean).sort().join("\n");
}
