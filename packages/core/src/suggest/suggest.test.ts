import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { checkLayer } from "../settings/check-layer";
import { mergeToml } from "../settings/merge-toml";
import { plainName } from "../tools/tool";
import { pinsIn } from "../tools/version-files";
import type { Marker } from "./folder";
import { filesToRead, suggest } from "./suggest";

type Files = Record<string, string | object>;

/** A file whose text is a marker's name stands for one in which git found that marker. */
function suggestFor(files: Files, named: string[] = [], commands = {}) {
  const paths = Object.keys(files);
  const textOf = (path: string) =>
    typeof files[path] === "string" ? files[path] : JSON.stringify(files[path]);
  const texts = new Map(filesToRead(paths).map((path) => [path, textOf(path)]));
  const found = (marker: Marker) => paths.filter((path) => files[path] === marker);
  const marked = { rust: found("rust"), unittest: found("unittest"), pytest: found("pytest") };
  const { toml, reasons } = suggest(
    { paths, texts, marked },
    { tools: Object.fromEntries(named.map((name) => [name, "1"])), ...commands },
  );
  return { toml, texts, reasons: reasons.join("\n"), automation: parse(toml).automation ?? {} };
}

const tested = { scripts: { test: "vitest" }, devDependencies: { vitest: "4" } };
const FLIT = '[build-system]\nbuild-backend = "flit_core.buildapi"\n[project]\nname = "a"\n';
const VENV = "python3 -m venv .venv && .venv/bin/pip install";
const JUNIT = { "src/test/java/ATest.java": "" };

const CASES: [string, Files, { setup?: string; accept_check?: string; tools?: object }][] = [
  ["npm", { "package.json": tested, "package-lock.json": "" }, { setup: "npm ci", accept_check: "npm test" }],
  [
    "npm with no lock file, whose tests import the build",
    { "package.json": { ...tested, main: "dist/a.js", scripts: { test: "mocha", build: "tsc" } } },
    { setup: "npm install --no-package-lock", accept_check: "npm run build && npm test" },
  ],
  [
    "an app, whose tests need no build",
    { "package.json": { engines: { node: ">=23" }, scripts: { test: "node --test", build: "next build" } } },
    { accept_check: "npm test", tools: { node: "24" } },
  ],
  [
    "npm's placeholder test",
    { "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } },
    {},
  ],
  [
    "a pnpm workspace with its tools pinned",
    {
      "package.json": {
        packageManager: "pnpm@11.0.0+sha512.ab",
        engines: { node: ">=22" },
        scripts: { build: "tsc -b" },
      },
      "packages/a/package.json": tested,
      "pnpm-workspace.yaml": "",
      "pnpm-lock.yaml": "",
      ".mise.toml": '[tools]\nnode = "22"',
    },
    { setup: "pnpm install --frozen-lockfile", accept_check: "pnpm run build && pnpm --recursive test" },
  ],
  [
    "pnpm by its lock file's format",
    { "package.json": tested, "pnpm-lock.yaml": "lockfileVersion: '6.0'" },
    { setup: "pnpm install --frozen-lockfile", accept_check: "pnpm test", tools: { pnpm: "8" } },
  ],
  [
    "Yarn 1",
    { "package.json": tested, "yarn.lock": "# yarn lockfile v1" },
    { setup: "yarn install --frozen-lockfile", accept_check: "yarn test", tools: { yarn: "1" } },
  ],
  [
    "Yarn Berry",
    { "package.json": tested, "yarn.lock": "__metadata:\n  version: 8" },
    { setup: "yarn install --immutable", accept_check: "yarn test", tools: { yarn: "4" } },
  ],
  [
    "uv, with pytest in a group of its own",
    {
      "pyproject.toml": '[dependency-groups]\ntests = ["pytest>=8"]',
      "uv.lock": "",
      "tests/test_a.py": "",
      ".python-version": "3.12",
    },
    {
      setup: "uv sync --locked --group tests",
      accept_check: "uv run --no-sync python -m pytest",
      tools: { uv: "latest" },
    },
  ],
  [
    "Poetry",
    {
      "pyproject.toml":
        '[tool.poetry.dependencies]\npython = ">=3.9,<3.12"\n[tool.poetry.group.dev.dependencies]\npytest = "*"',
      "poetry.lock": "",
      "tests/test_a.py": "",
    },
    {
      setup: "poetry install --no-interaction",
      accept_check: "poetry run python -m pytest",
      tools: { python: "3.11", uv: "latest", "pipx:poetry": "latest" },
    },
  ],
  [
    "pip's requirements, which forget pytest",
    { "requirements.txt": "flask", "test_app.py": "pytest" },
    {
      setup: `${VENV} -r requirements.txt pytest`,
      accept_check: ".venv/bin/python -m pytest",
      tools: { python: "3.13" },
    },
  ],
  [
    "a package with a test extra",
    {
      "pyproject.toml": `${FLIT}requires-python = ">=3.14"\noptional-dependencies.test = ["pytest"]`,
      "tests/a_test.py": "",
    },
    { setup: `${VENV} -e '.[test]'`, accept_check: ".venv/bin/python -m pytest", tools: { python: "3.14" } },
  ],
  [
    "pure Python that needs no package",
    {
      "pyproject.toml": FLIT,
      "src/a.py": "",
      "tests/test_a.py": "unittest",
      "benchmark/requirements.txt": "",
    },
    { accept_check: "PYTHONPATH=src python3 -m unittest discover -s tests", tools: { python: "3.13" } },
  ],
  [
    "a Cargo workspace",
    {
      "Cargo.toml": "[workspace]",
      "Cargo.lock": "",
      "a/Cargo.toml": "",
      "a/src/lib.rs": "rust",
      "rust-toolchain": "1.95.0",
    },
    { setup: "cargo fetch --locked", accept_check: "cargo test --workspace --locked" },
  ],
  [
    "a crate with no tests or lock file",
    { "Cargo.toml": "", "src/lib.rs": "" },
    { tools: { rust: "stable" } },
  ],
  [
    "Go",
    { "go.mod": "module a\ngo 1.24.1", "go.sum": "", "a_test.go": "" },
    { setup: "go mod download", accept_check: "go test ./..." },
  ],
  [
    "Maven, beside Gradle",
    { "pom.xml": "<source>1.8</source>", "build.gradle": "", ...JUNIT },
    { accept_check: "mvn --batch-mode test", tools: { java: "temurin-17", maven: "3" } },
  ],
  [
    "Maven's wrapper",
    {
      "pom.xml": "<java.version>21</java.version>",
      mvnw: "",
      ".mvn/wrapper/maven-wrapper.properties": "",
      ...JUNIT,
    },
    { accept_check: "./mvnw --batch-mode test", tools: { java: "temurin-21" } },
  ],
  [
    "an old Gradle wrapper",
    {
      "build.gradle": "",
      "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://a/gradle-6.3-bin.zip",
      ...JUNIT,
    },
    { accept_check: "gradle --no-daemon test", tools: { java: "temurin-11", gradle: "6.3" } },
  ],
  [
    "two languages in folders of their own",
    {
      "web app/package.json": tested,
      "web app/.nvmrc": "v20",
      "api/go.mod": "go 1.23",
      "api/a_test.go": "",
      "docs/package.json": tested,
    },
    {
      setup: "(cd './web app' && npm install --no-package-lock)",
      accept_check: "(cd './web app' && npm test) && (cd ./api && go test ./...)",
      tools: { node: "20", go: "1.23" },
    },
  ],
  [
    "packages that mise.toml names",
    { "mise.toml": '[tools]\n"npm:prettier" = "3"\n"asdf:a/b" = "1"' },
    { tools: { "npm:prettier": "3" } },
  ],
  [
    "a dev container alone",
    {
      ".devcontainer/devcontainer.json": `{ // Ours
        "image": "mcr.microsoft.com/devcontainers/python:1-3.12-bookworm",
        "features": { "ghcr.io/devcontainers/features/node:1": { "version": "20" }, },
        "postCreateCommand": ["make", "all deps"] }`,
    },
    { setup: "make 'all deps'", tools: { node: "20", python: "3.12" } },
  ],
];

test.each(CASES)("settings are proposed for %s", (_, files, automation) => {
  expect(suggestFor(files).automation).toEqual(automation);
});

test("the reasons name each proposal's file, and what could not be proposed", () => {
  const container = { features: { "a/docker-in-docker:2": {} }, postCreateCommand: "sudo apt install x" };
  const { reasons } = suggestFor({
    "package.json": {},
    "yarn.lock": "",
    ".nvmrc": "22",
    ".devcontainer.json": container,
  });
  for (const part of [
    ".nvmrc pins node 22",
    "yarn 1 is for yarn.lock",
    "no test script",
    "docker-in-docker",
    "need root",
  ])
    expect(reasons).toContain(part);
  expect(suggestFor({ "README.md": "" })).toMatchObject({
    toml: "",
    reasons: expect.stringContaining("No manifest"),
  });
});

test("a tool that the settings take from another back end is not proposed again", () => {
  expect(suggestFor({ "pom.xml": "" }, ["conda:openjdk"]).automation).toEqual({ tools: { maven: "3" } });
});

test("any mix of sound and broken files gives valid settings, which repeat no pin and keep the Configuration", () => {
  const entries = CASES.flatMap(([, files]) => Object.entries(files));
  const file = fc
    .tuple(
      fc.constantFrom(...entries),
      fc.constantFrom("", "", "it's/"),
      fc.oneof(fc.string(), fc.json()),
      fc.nat(3),
    )
    .map(([[path, text], folder, noise, dice]) => [folder + path, dice ? text : noise]);
  const mine = '# Ours\n[automation]\npre_turn = "date" # Why\n';
  fc.assert(
    fc.property(fc.array(file, { maxLength: 12 }), (files) => {
      const { toml, texts, automation } = suggestFor(Object.fromEntries(files));
      const merged = mergeToml(mine, toml);
      expect(checkLayer({ file: "", configuration: merged }, "configuration")).toEqual({
        faults: [],
        warnings: [],
      });
      expect(parse(merged).automation).toEqual({ ...automation, pre_turn: "date" });
      expect(merged).toMatch(/# Ours.*# Why/s);
      const pinned = pinsIn((path) => texts.get(path)).tools.map(({ name }) => name);
      expect(Object.keys(automation.tools ?? {}).filter((name) => pinned.includes(plainName(name)))).toEqual(
        [],
      );
    }),
    { seed: 16, numRuns: 150 },
  );
});

test("a project's own commands are never replaced, and the proposal says what it would have been", () => {
  const files = { "package.json": tested, "package-lock.json": "" };
  const { automation, reasons } = suggestFor(files, [], { accept_check: "make lint test" });
  expect(automation).toEqual({ setup: "npm ci" });
  expect(reasons).toContain("The project's own accept_check stays. Its files suggest `npm test`.");
});

test("two packages whose names end alike are both proposed", () => {
  const { automation } = suggestFor({ "mise.toml": '[tools]\n"npm:@one/cli" = "1"\n"npm:@other/cli" = "2"' });
  expect(automation.tools).toEqual({ "npm:@one/cli": "1", "npm:@other/cli": "2" });
});
