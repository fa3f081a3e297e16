import { expect, test } from "vitest";
import { LIMITS } from "../limits";
import { byPrecedence, chooseTools } from "./choose-tools";
import { pinsIn } from "./version-files";

const choose = (pinned: string, settings: Record<string, string> = {}) =>
  chooseTools(
    pinsIn((path) => (path === ".tool-versions" ? pinned : undefined)),
    settings,
  );

test.each([
  ["the settings win over a version file", "node 20", { node: "22" }, ["node 22"]],
  [
    "a back end's package stands in for a pin",
    "node 20\njava 21",
    { "conda:nodejs": "22", "conda:openjdk": "17" },
    ["conda:nodejs 22", "conda:openjdk 17"],
  ],
  ["it stands in for a suggested tool too", "", { uv: "latest", "conda:uv": "0.9" }, ["conda:uv 0.9"]],
  ["`system` installs nothing", "go 1.24\nruby system", { go: "system" }, []],
  ["Node's package managers come from npm", "pnpm 10\nyarn 1.22.0", {}, ["npm:pnpm 10", "npm:yarn 1.22.0"]],
  [
    "a runtime is installed before what needs it",
    "yarn 10.0.0\nnode 22",
    {},
    ["node 22", "npm:@yarnpkg/cli-dist 10.0.0"],
  ],
])("%s", (_, pinned, settings, tools) => {
  expect(choose(pinned, settings).tools.map(({ name, version }) => `${name} ${version}`)).toEqual(tools);
});

test("a pinned npm comes before Node's own on PATH", () => {
  expect(byPrecedence(choose("node 22\nnpm 11").tools).map(({ name }) => name)).toEqual(["npm:npm", "node"]);
});

test("tools past the limit are left out, and the settings' are not among them", () => {
  const many = Array.from({ length: LIMITS.tools }, (_, at) => `tool${at} 1`).join("\n");
  const { tools, problems } = choose(many, { jq: "1" });
  expect(tools).toHaveLength(LIMITS.tools);
  expect(tools[0]?.name).toBe("jq");
  expect(problems).toEqual([expect.stringContaining(`only the first ${LIMITS.tools}`)]);
});

test("a pin that cannot be taken is a problem until the settings name its tool", () => {
  expect(choose("npm:prettier 3").problems).toEqual([
    expect.stringContaining("Name the tool in automation.tools"),
  ]);
  expect(choose("npm:prettier 3", { "npm:prettier": "3" }).problems).toEqual([]);
});
