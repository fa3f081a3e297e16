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

const CASES: [string, Files, { install?: string; setup?: string; accept_check?: string; tools?: object }][] =
  [
    [
      "npm",
      { "package.json": tested, "package-lock.json": "" },
      { install: "npm ci", accept_check: "npm test" },
    ],
    [
      "npm with no lock file, whose tests import the build",
      { "package.json": { ...tested, main: "dist/a.js", scripts: { test: "mocha", build: "tsc" } } },
      { install: "npm install --no-package-lock", accept_check: "npm run build && npm test" },
    ],
    [
      "an app, whose tests need no build",
      {
        "package.json": { engines: { node: ">=23" }, scripts: { test: "node --test", build: "next build" } },
      },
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
      { install: "pnpm install --frozen-lockfile", accept_check: "pnpm run build && pnpm --recursive test" },
    ],
    [
      "pnpm by its lock file's format",
      { "package.json": tested, "pnpm-lock.yaml": "lockfileVersion: '6.0'" },
      { install: "pnpm install --frozen-lockfile", accept_check: "pnpm test", tools: { pnpm: "8" } },
    ],
    [
      "Yarn 1",
      { "package.json": tested, "yarn.lock": "# yarn lockfile v1" },
      { install: "yarn install --frozen-lockfile", accept_check: "yarn test", tools: { yarn: "1" } },
    ],
    [
      "Yarn Berry",
      { "package.json": tested, "yarn.lock": "__metadata:\n  version: 8" },
      { install: "yarn install --immutable", accept_check: "yarn test", tools: { yarn: "4" } },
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
        install: "uv sync --frozen --no-install-workspace --group tests",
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
        install: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --no-root",
        setup: "poetry install --no-interaction",
        accept_check: "poetry run python -m pytest",
        tools: { python: "3.11", uv: "latest", "pipx:poetry": "latest" },
      },
    ],
    [
      "pip's requirements, which forget pytest",
      { "requirements.txt": "flask", "test_app.py": "pytest" },
      {
        install: `${VENV} -r requirements.txt pytest`,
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
      {
        setup: `${VENV} -e '.[test]'`,
        accept_check: ".venv/bin/python -m pytest",
        tools: { python: "3.14" },
      },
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
      { install: "go mod download", accept_check: "go test ./..." },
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
        install: "(cd './web app' && npm install --no-package-lock)",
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

const npm = (manifest: object, others: Files = {}) => ({
  "package.json": manifest,
  "package-lock.json": "",
  ...others,
});
const pnpm = (manifest: object, others: Files = {}) => ({
  "package.json": manifest,
  "pnpm-lock.yaml": "",
  ...others,
});
const berry = (manifest: object, others: Files = {}) => ({
  "package.json": manifest,
  "yarn.lock": "__metadata:\n  version: 8",
  ...others,
});
const husky = { scripts: { prepare: "husky" }, devDependencies: { husky: "^9.1.0" } };
const needing = (version: string) => ({ dependencies: { a: version } });
const monorepo = { workspaces: ["packages/*"] };
const NPM_HALVES = {
  install: expect.stringMatching(/ && npm ci --script-shell \S+$/),
  setup: "npm install --no-save --no-audit",
};
const PNPM = "pnpm install --frozen-lockfile";
const BERRY = "yarn install --immutable";
const POETRY = "poetry install --no-interaction";

const STAGES: [string, Files, { install?: string; install_inputs?: string[]; setup?: string }][] = [
  ["npm's own scripts wait for the sources", npm(husky), NPM_HALVES],
  ["an addon of the project's own is built from the sources", npm({}, { "binding.gyp": "" }), NPM_HALVES],
  [
    "workspaces with no scripts or programs need no setup",
    npm(monorepo, { "packages/a/package.json": tested }),
    { install: "npm ci" },
  ],
  [
    "a workspace's program is linked once it is there",
    npm(monorepo, { "packages/a/package.json": { bin: "a.js" } }),
    NPM_HALVES,
  ],
  [
    "a workspace that was not read may have scripts",
    npm({ workspaces: ["examples/*"] }, { "examples/a/package.json": {} }),
    NPM_HALVES,
  ],
  [
    "a workspace in a submodule keeps all in setup",
    npm(monorepo, { ".gitmodules": '[submodule "a"]\n\tpath = packages/a' }),
    { setup: "npm ci" },
  ],
  [
    "a submodule that is no workspace changes nothing",
    npm(monorepo, { ".gitmodules": '[submodule "a"]\n\tpath = spec/a' }),
    { install: "npm ci" },
  ],
  [
    "a folder that npm links is no input, and its scripts wait",
    npm(needing("file:lib"), { "lib/package.json": husky }),
    NPM_HALVES,
  ],
  [
    "a dependency that reads the project is built again in it",
    npm({ dependencies: { "@prisma/client": "6", husky: "^4.3.0" } }),
    { ...NPM_HALVES, setup: `${NPM_HALVES.setup} && npm rebuild @prisma/client husky` },
  ],
  [
    "an archive is an input, by a pattern that matches it alone",
    {
      "web/package.json": needing("file:vendor/a[1]*.tgz"),
      "web/package-lock.json": "",
      "web/vendor/a[1]*.tgz": "",
    },
    { install: "(cd ./web && npm ci)", install_inputs: ["/web/vendor/a\\[1\\]\\*.tgz"] },
  ],
  ["an archive outside the folder keeps all in setup", npm(needing("file:../a.tgz")), { setup: "npm ci" }],
  ["an archive that is not committed keeps all in setup", npm(needing("file:a.tgz")), { setup: "npm ci" }],
  [
    "a certificate in the settings is an input",
    npm({}, { ".npmrc": "cafile=./ca.pem", "ca.pem": "" }),
    { install: "npm ci", install_inputs: ["/ca.pem"] },
  ],
  [
    "pnpm builds dependencies as it fetches them",
    pnpm(husky),
    {
      install: `pnpm fetch && ${PNPM} --ignore-scripts`,
      setup: `${PNPM} --config.optimistic-repeat-install=false`,
    },
  ],
  [
    "pnpm's hoisted linker keeps scripts and all in setup",
    pnpm(husky, { ".npmrc": "node-linker=hoisted" }),
    { setup: PNPM },
  ],
  [
    "pnpm fetches nothing without a lock file",
    { "package.json": husky, "pnpm-workspace.yaml": "" },
    { setup: "pnpm install --no-lockfile" },
  ],
  [
    "a folder that pnpm copies is an input",
    pnpm(needing("file:./lib"), { "lib/package.json": {} }),
    { install: PNPM, install_inputs: ["/lib/"] },
  ],
  [
    "a copied folder with scripts keeps all in setup",
    pnpm(needing("file:./lib"), { "lib/package.json": husky }),
    { setup: PNPM },
  ],
  [
    "injected workspaces keep all in setup",
    pnpm({}, { "pnpm-workspace.yaml": "injectWorkspacePackages: true" }),
    { setup: PNPM },
  ],
  [
    "a pnpmfile that loads other files keeps all in setup",
    pnpm({}, { ".pnpmfile.cjs": 'require("./hooks")' }),
    { setup: PNPM },
  ],
  [
    "only a patch in an unusual place is an input",
    pnpm(
      {},
      {
        "pnpm-workspace.yaml": "patchedDependencies:\n  a: fixes/a.patch\n  b: patches/b.patch",
        "fixes/a.patch": "",
        "patches/b.patch": "",
      },
    ),
    { install: PNPM, install_inputs: ["/fixes/a.patch"] },
  ],
  [
    "Yarn 1 is forced to build what it has unpacked",
    { "package.json": husky, "yarn.lock": "" },
    {
      install: "yarn install --frozen-lockfile --ignore-scripts",
      setup: "yarn install --frozen-lockfile --force",
    },
  ],
  [
    "Yarn 4 builds later",
    berry({ scripts: { postinstall: "make" } }),
    { install: `${BERRY} --mode=skip-build`, setup: BERRY },
  ],
  ["Yarn 2 cannot build later", berry({ ...husky, packageManager: "yarn@2.4.3" }), { setup: BERRY }],
  ["Yarn's committed cache keeps all in setup", berry({}, { ".yarn/cache/a.zip": "" }), { setup: BERRY }],
  [
    "Yarn's patch is an input",
    berry(needing("patch:a@npm%3A1.0.0#~/fixes/a.patch"), { "fixes/a.patch": "" }),
    { install: BERRY, install_inputs: ["/fixes/a.patch"] },
  ],
  [
    "uv skips local packages, and keeps the pytest that it was lent",
    { "pyproject.toml": '[tool.uv.sources]\na = { path = "a" }', "uv.lock": "", "test_a.py": "pytest" },
    {
      install: "uv sync --frozen --no-install-local && uv pip install pytest",
      setup: "uv sync --locked --inexact",
    },
  ],
  [
    "uv's local index keeps all in setup",
    { "pyproject.toml": '[tool.uv]\nfind-links = ["wheels"]', "uv.lock": "" },
    { setup: "uv sync --locked" },
  ],
  [
    "Poetry needs no setup for what is no package",
    { "pyproject.toml": "[tool.poetry]\npackage-mode = false", "poetry.lock": "" },
    { install: `POETRY_VIRTUALENVS_IN_PROJECT=true ${POETRY} --no-root` },
  ],
  [
    "Poetry sees its licence and local wheels, and skips local folders",
    {
      "pyproject.toml": '[project]\nlicense = { file = "LICENSE" }',
      "poetry.lock": 'type = "file"\nurl = "a.whl"\n\ntype = "directory"\nurl = "b"',
      LICENSE: "",
      "a.whl": "",
    },
    {
      install: `POETRY_VIRTUALENVS_IN_PROJECT=true ${POETRY} --no-root --no-directory`,
      install_inputs: ["/a.whl", "/LICENSE"],
      setup: POETRY,
    },
  ],
  [
    "pip follows includes, even in a circle",
    {
      "requirements.txt":
        "-r requirements/base.txt # Ours\n-c pinned-constraints.txt\n--index-url https://a.test/simple",
      "requirements/base.txt": "-r ../requirements.txt\na @ git+https://a.test/a.git",
      "pinned-constraints.txt": "a==1",
    },
    { install: `${VENV} -r requirements.txt`, install_inputs: ["/pinned-constraints.txt"] },
  ],
  [
    "a list that installs the project waits for the sources",
    { "requirements.txt": "flask", "requirements-dev.txt": "-e ." },
    {
      install: `${VENV} -r requirements.txt`,
      setup: ".venv/bin/pip install -r requirements.txt -r requirements-dev.txt",
    },
  ],
  ...["./lib", "libs/a", "a-1.whl", "--find-links wheels", "a @ file:///a", "-r unread.in"].map(
    (line): (typeof STAGES)[number] => [
      `a list with "${line}" stays in setup`,
      { "requirements.txt": line },
      { setup: `${VENV} -r requirements.txt` },
    ],
  ),
  [
    "a group that names the project is not taken from the index",
    { "pyproject.toml": `${FLIT}[dependency-groups]\ntest = ["pytest", "A[cli]"]` },
    { setup: `${VENV} --upgrade pip && .venv/bin/pip install --group test -e .` },
  ],
  [
    "Go's replaced module must be the repository's own",
    { "go.mod": "replace a => ./a", "go.sum": "" },
    { setup: "go mod download" },
  ],
];

test.each(STAGES)("%s", (_, files, stages) => {
  const { install, install_inputs, setup } = suggestFor(files).automation;
  expect({ install, install_inputs, setup }).toEqual(stages);
});

test("the reasons say why packages are left to setup", () => {
  expect(suggestFor(berry({}, { ".pnp.cjs": "" })).reasons).toContain(
    "The packages of yarn.lock are left to setup, because .pnp.cjs is committed.",
  );
});

test.each([
  [{ setup: "npm ci" }, "own setup stays"],
  [{ install: "npm ci --omit=optional" }, "own install stays"],
  [{ install: "make deps", setup: "make" }, "own install and setup stay"],
])("beside a project's own %o, neither half of the install is proposed", (commands, note) => {
  const files = npm({ ...husky, ...needing("file:a.tgz") }, { "a.tgz": "" });
  const { automation, reasons } = suggestFor(files, [], commands);
  expect(automation).toEqual({});
  expect(reasons).toMatch(new RegExp(`${note}. Its files suggest .* as install, and .* as setup.\n.*/a.tgz`));
});

test("a setup that is the proposal's second half gets its first", () => {
  expect(suggestFor(berry(husky), [], { setup: BERRY }).automation).toMatchObject({
    install: `${BERRY} --mode=skip-build`,
    setup: BERRY,
  });
});

test("a project's own inputs are kept, and only what they miss is added", () => {
  const files = npm(needing("file:vendor/a.tgz"), { "vendor/a.tgz": "" });
  const inputsBeside = (install_inputs: string[]) =>
    suggestFor(files, [], { install_inputs }).automation.install_inputs;
  expect(inputsBeside(["!docs/"])).toEqual(["/vendor/a.tgz", "!docs/"]);
  expect(inputsBeside(["vendor/"])).toBeUndefined();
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
  const entries = [...CASES, ...STAGES].flatMap(([, files]) => Object.entries(files));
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
  expect(automation).toEqual({ install: "npm ci" });
  expect(reasons).toContain("The project's own accept_check stays. Its files suggest `npm test`.");
});

test("two packages whose names end alike are both proposed", () => {
  const { automation } = suggestFor({ "mise.toml": '[tools]\n"npm:@one/cli" = "1"\n"npm:@other/cli" = "2"' });
  expect(automation.tools).toEqual({ "npm:@one/cli": "1", "npm:@other/cli": "2" });
});
