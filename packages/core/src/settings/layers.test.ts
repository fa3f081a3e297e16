import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { checkLayer } from "./check-layer";
import { changeChoice, chooseAgent } from "./choose-agent";
import { editToml } from "./edit-toml";
import { parseCeilings, resolveSettings, settingsInForce } from "./layers";

const NO_CHOICE = { agent: null, model: null, effort: null };
const NONE = { file: "", configuration: "", ceilings: {} };

function parseSettings(file) {
  const { faults, warnings } = checkLayer({ ...NONE, file }, "file");
  return {
    settings: faults.length ? null : resolveSettings({ ...NONE, file }),
    notices: [...faults, ...warnings],
  };
}

function inForce(layers, key) {
  const { value, source } = settingsInForce({ ...NONE, ...layers }).find(
    ({ path }) => path.join(".") === key,
  );
  return [value, source];
}

test("later layers win: defaults, lazy.toml, Configuration, the operator's ceilings", () => {
  const key = "limits.max_turns_without_human";
  const [file, configuration] = [`${key} = 4`, `${key} = 0`];
  expect(inForce({}, key)).toEqual([10, "default"]);
  expect(inForce({ file }, key)).toEqual([4, "file"]);
  expect(inForce({ file, configuration }, key)).toEqual([0, "configuration"]);
  const ceilings = parseCeilings([`${key} = 6`]);
  expect(inForce({ file, configuration, ceilings }, key)).toEqual([6, "operator"]);
  expect(inForce({ file, ceilings }, key)).toEqual([4, "file"]);
  expect(() => parseCeilings(["agent.effort=3"])).toThrow("agent.effort is not a setting that has a number");
});

test.each([
  ["agents.codex.endpoint", '"https://example.com"'],
  ["agents.codex.credential", '"openai"'],
  ["sandbox.allow_hosts", '["example.com"]'],
  ["sandbox.allow_web_search", "true"],
  ["sandbox.trust_repo_agent_config", "true"],
  ["identity.name", '"Somebody"'],
])("%s counts only from the Configuration", (key, value) => {
  const toml = `${key} = ${value}`;
  expect(inForce({ file: toml }, key)).toEqual(inForce({}, key));
  expect(parseSettings(toml).notices).toEqual([expect.stringContaining("counts only in Settings")]);
  expect(inForce({ configuration: toml }, key)).toEqual([JSON.parse(value), "configuration"]);
});

test("a type's own profile goes before agent_id, and a task's own choice before both", () => {
  const { settings } = parseSettings('[agent.by_type]\nfix = "codex"');
  expect(chooseAgent(settings, NO_CHOICE, "fix")).toMatchObject({ name: "codex", credential: "openai" });
  expect(chooseAgent(settings, NO_CHOICE, "test").name).toBe("claude-code");
  expect(chooseAgent(settings, { ...NO_CHOICE, agent: "claude-code" }, "fix").name).toBe("claude-code");
});

test("model and effort stick, until another agent brings its own", () => {
  const chosen = { agent: "a", model: "opus", effort: "max" };
  expect(changeChoice(chosen, {})).toEqual(chosen);
  expect(changeChoice(chosen, { agent: "a", effort: "low" })).toEqual({ ...chosen, effort: "low" });
  expect(changeChoice(chosen, { agent: "b" })).toEqual({ ...NO_CHOICE, agent: "b" });
  expect(changeChoice(chosen, { agent: "b", model: "haiku" })).toEqual({
    agent: "b",
    model: "haiku",
    effort: null,
  });
});

test("the form's edits change one value each, and keep the comments", () => {
  const edit = fc.constantFrom(
    [["agent", "effort"], "low"],
    [["daemon", "auto_resume"], false],
    [["daemon", "auto_resume"], null],
    [["sandbox", "allow_hosts"], ["a.test"]],
    [["automation", "setup"], 'say "it"\nagain'],
    [["automation", "services"], { db: "postgres" }],
    [["agents", "my.agent", "model"], "opus"],
  );
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 6 }), (edits) => {
      const toml = edits.reduce(
        (text, [path, value]) => editToml(text, path, value),
        '[git]\n# Ours\ndefault_branch_prefix = "x"\n',
      );
      expect(toml).toContain("# Ours");
      const last = new Map(edits.map(([path, value]) => [path.join("/"), value]));
      for (const [path, value] of last)
        expect(path.split("/").reduce((table, key) => table?.[key], parse(toml)) ?? null).toEqual(value);
    }),
    { seed: 8, numRuns: 200 },
  );
});

test("with no file, tasks run Claude Code at medium effort on branches under lazy/", () => {
  const { settings, notices } = parseSettings("");
  expect(notices).toEqual([]);
  expect(settings.git.default_branch_prefix).toBe("lazy");
  expect(chooseAgent(settings, NO_CHOICE)).toMatchObject({
    harness: "claude-code",
    model: null,
    effort: "medium",
  });
});

test("a task's own choice wins over its profile, and the profile over [agent]", () => {
  const { settings } = parseSettings(
    '[agent]\nagent_id = "big"\neffort = " Low "\n[agents.big]\nmodel = "opus"\n[agents.keen]\neffort = "max"',
  );
  expect(chooseAgent(settings, NO_CHOICE)).toMatchObject({ name: "big", model: "opus", effort: "low" });
  expect(chooseAgent(settings, { ...NO_CHOICE, agent: "keen" })).toMatchObject({ effort: "max" });
  expect(chooseAgent(settings, { agent: "keen", model: "haiku", effort: "high" })).toMatchObject({
    model: "haiku",
    effort: "high",
  });
});

test("an unknown key only warns, with its line and the nearest known key", () => {
  const { settings, notices } = parseSettings('# Settings\n[agent]\nefort = "low"');
  expect(settings.agent.effort).toBe("medium");
  expect(notices).toEqual([
    "lazy.toml, line 3: agent.efort: ignored, because Lazy has no such key (did you mean effort).",
  ]);
});

test.each([
  ["[agent\n", /line 1: /],
  ['\n[agent]\nagent_id = "ghost"', /line 3: agent\.agent_id: add an \[agents\.ghost\] section/],
  [
    '[agents.a]\nharness = "command"\ncommand = "node a.js"',
    /line 3: agents\.a\.command: give the program and its arguments as a list/,
  ],
  ['[agents.b]\n[agents.a]\nharness = "command"', /line 2: agents\.a\.command/],
  ['agents.a.model = "--help"', /line 1: agents\.a\.model/],
  ['[git]\ndefault_branch_prefix = "a b"', /line 2: git\.default_branch_prefix/],
])("%j is broken, and the notice says where", (toml, notice) => {
  expect(parseSettings(toml)).toEqual({ settings: null, notices: [expect.stringMatching(notice)] });
});

test("any file gives settings with a usable agent, or a notice", () => {
  const line = fc.constantFrom(
    ...[
      "[agent]",
      "[agents]",
      "[agents.a]",
      "[agents.__proto__]",
      "[[agents]]",
      "[git]",
      "agent = 1",
      "=",
      "x = 2001-01-01",
    ],
    ...[
      'agent_id = "a"',
      'agent_id = "__proto__"',
      'agent_id = "constructor"',
      'harness = "command"',
      'command = ["x"]',
      "command = []",
    ],
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      const { settings, notices } = parseSettings(lines.join("\n"));
      if (!settings) return void expect(notices[0]).toMatch(/^lazy\.toml, line \d+: /);
      const { harness, command } = chooseAgent(settings, NO_CHOICE);
      expect(harness !== "command" || command.length > 0).toBe(true);
    }),
    { seed: 6, numRuns: 2000 },
  );
});

test.each([
  'agents.x.protocol = "acp"',
  'agents.x.protocol = "responses"',
  "limits.max_usd_without_human = -1",
  'limits.max_tasks_without_human = "many"',
  "automation.tools = { node = 22 }",
  "automation.install = true",
  "automation.install_inputs = [1, 2]",
  'automation.install_timeout = "1h"',
  'git.landing = "rebase"',
  'git.sign = "gpg"',
  'sandbox.tool_hosts = "all"',
  "sandbox.tool_mirrors = []",
  'sandbox.allow_web_search = "yes"',
  "mcp = 1",
  'mcp.old.args = ["server"]',
])("%s, stored while Lazy ignored the key, is named and breaks nothing else", (line) => {
  const rest = 'agent.agent_id = "x"\nagent.effort = "high"\n';
  const usual = resolveSettings({ ...NONE, file: `${rest}[agents.x]` });
  const text = `${rest}${line}\n${line.startsWith("agents.") ? "" : "[agents.x]"}`;
  for (const [layer, other] of [
    ["configuration", "file"],
    ["file", "configuration"],
  ]) {
    const layers = { ...NONE, [layer]: text };
    expect(resolveSettings(layers)).toEqual(usual);
    expect(checkLayer(layers, other).faults).toEqual([]);
    const { faults, warnings } = checkLayer(layers, layer);
    expect((layer === "file" ? [...faults, ...warnings] : faults)[0]).toContain("line 3");
  }
});

test("a stored value that is not valid costs neither the other layer's, nor another server", () => {
  const [bad, good] = ["automation.tools = { go = 1, zig = 2 }", 'automation.tools = { node = "22" }'];
  for (const layers of [
    { file: bad, configuration: good },
    { file: good, configuration: bad },
  ])
    expect(inForce(layers, "automation.tools")[0]).toEqual({ node: "22" });
  const configuration = 'mcp.good.command = "serve"\nmcp.bad.args = 1';
  expect(Object.keys(resolveSettings({ ...NONE, configuration }).mcp)).toEqual(["good"]);
});
