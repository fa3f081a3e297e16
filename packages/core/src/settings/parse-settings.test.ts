import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseAgent } from "./choose-agent";
import { parseSettings } from "./parse-settings";

const NO_CHOICE = { agent: null, model: null, effort: null };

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
      expect(harness === "claude-code" || command.length > 0).toBe(true);
    }),
    { seed: 6, numRuns: 2000 },
  );
});
