import fc from "fast-check";
import { expect, test } from "vitest";
import { REGISTRY_NAME, VERSION } from "./tool";
import { pinsIn, VERSION_FILES } from "./version-files";

const pinsOf = (files: Record<string, string>) => pinsIn((path) => files[path]);
const pinned = (files: Record<string, string>) =>
  pinsOf(files).tools.map(({ name, version }) => `${name}@${version}`);

test.each([
  [".nvmrc", " v22.1.0  # ours\n", ["node@22.1.0"]],
  [".nvmrc", "lts/*", ["node@lts"]],
  [".nvmrc", "lts/iron", ["node@lts-iron"]],
  [".node-version", "20.x", ["node@20"]],
  [".python-version", "# uv\n3.13\n3.9\n", ["python@3.13", "python@3.9"]],
  [".tool-versions", "nodejs 22\ngolang  1.24.1 # why\n", ["node@22", "go@1.24.1"]],
  [
    "mise.toml",
    '[tools]\nnode = 22\nuv = { version = "0.9" }\npython = ["3.12"]',
    ["node@22", "uv@0.9", "python@3.12"],
  ],
  [
    "mise.toml",
    '[tools]\npython = 3.10\n"core:go" = "prefix:1.2"\na = { version = "1", os = ["macos"] }',
    ["go@1.2"],
  ],
  ["rust-toolchain", "nightly-2026-01-01\n", ["rust@nightly-2026-01-01"]],
  ["rust-toolchain", '# old\n[toolchain]\nchannel = "1.95.0"', ["rust@1.95.0"]],
  ["go.mod", "module a\n\ngo 1.22.3\n", ["go@1.22"]],
  ["go.mod", "go 1.22\ntoolchain go1.24.1\n", ["go@1.24.1"]],
  [".java-version", "1.8", ["java@temurin-8"]],
  [".sdkmanrc", "java=21.0.2-amzn\nmaven = 3.9.6", ["java@corretto-21", "maven@3.9.6"]],
  [".ruby-version", "ruby-3.3.0", ["ruby@3.3.0"]],
  [
    "package.json",
    '{ "packageManager": "yarn@4.1.0+sha224.ab", "volta": { "node": "20.1.0" } }',
    ["yarn@4.1.0", "node@20.1.0"],
  ],
  ["package.json", '{ "engines": { "node": ">=18" } }', []],
])("%s holding %j pins %j", (path, text, tools) => {
  expect(pinned({ [path]: text })).toEqual(tools);
});

test("packageManager wins over mise's file, and that over a tool's own", () => {
  const files = {
    "package.json": '{ "packageManager": "pnpm@11.2.0" }',
    "mise.toml": '[tools]\npnpm = "10"\nnode = "22"',
    ".nvmrc": "20",
  };
  expect(pinned(files)).toEqual(["pnpm@11.2.0", "node@22"]);
});

test("back ends, paths, addresses, templates and options are not taken, and a broken file is named", () => {
  const { tools, ignored } = pinsOf({
    "mise.toml": `[tools]
      "asdf:https://example.com/a" = "1"
      "npm:left-pad" = "1"
      ruby = "path:/workspace"
      go = "{{ exec(command='id') }}"
      node = { version = "22", postinstall = "id" }`,
    "package.json": "{",
  });
  expect(tools).toEqual([{ name: "node", version: "22", source: "mise.toml" }]);
  expect(ignored.map(({ message }) => message)).toEqual([
    expect.stringContaining("package.json is not valid JSON"),
    ...Array(4).fill(expect.stringMatching(/^mise.toml asks for .* automation.tools/)),
  ]);
});

test.each([
  [
    "mise.toml",
    "[tools]\npython = 3.10",
    /^mise.toml gives the version of python as a number.* in quotes\.$/,
  ],
  ["mise.toml", "[tools]\nnode = “22”", /^mise.toml, line 2: “ is a curly quote/],
  ["rust-toolchain.toml", "[toolchain]\nchannel = stable", /line 2: text needs quotes. Write "stable"/],
  [".nvmrc", '"22"\n', /^.nvmrc asks for node "22", with the quotes .* Delete them\.$/],
])("%s holding %j is ignored, with the cause", (path, text, cause) => {
  expect(pinsOf({ [path]: text })).toMatchObject({
    tools: [],
    ignored: [{ message: expect.stringMatching(cause) }],
  });
});

test("whatever the files hold, only plain names and versions come out", () => {
  const word = fc.oneof(fc.string(), fc.constantFrom("node", "22", "ref:main", "../a", "{{a}}", "a[b=c]"));
  const text = fc
    .tuple(word, word)
    .chain(([name, version]) =>
      fc.constantFrom(
        version,
        `${name} ${version}`,
        `${name}=${version}`,
        `[tools]\n${JSON.stringify(name)} = ${JSON.stringify(version)}`,
        JSON.stringify({ packageManager: `${name}@${version}`, volta: { [name]: version } }),
      ),
    );
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...VERSION_FILES), text), (files) =>
      pinsOf(files).tools.every(({ name, version }) => REGISTRY_NAME.test(name) && VERSION.test(version)),
    ),
    { seed: 16, numRuns: 300 },
  );
});
