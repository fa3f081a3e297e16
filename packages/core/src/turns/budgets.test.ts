import { expect, test } from "vitest";
import { settingsSchema } from "../settings/schema";
import { backoffMs, charge, spentBudget } from "./budgets";

const USUAL = settingsSchema.parse({});
const spent = (withoutHuman, automatic = {}) => ({ withoutHuman, automatic });
const system = (cause) => ({ actor: "system", cause });

test.each([
  [
    "the builder's eleventh turn in a row",
    spent(10),
    { actor: "builder", cause: "ask" },
    0,
    "limits.max_turns_without_human",
  ],
  ["a person, whatever is spent", spent(99, { crash: 99 }), { actor: "human", cause: "resume" }, 999, null],
  ["an automatic review, whatever is spent", spent(99, { crash: 99 }), system("auto_review"), 999, null],
  ["a trigger's fourth turn", spent(0, { crash: 3 }), system("crash"), 0, "daemon.auto_react_max_retries"],
  ["another trigger's first", spent(0, { crash: 3 }), system("child_added"), 0, null],
  [
    "the eleventh of all triggers",
    spent(0, { crash: 3, ci: 3, comment: 3, child_added: 1 }),
    system("child_added"),
    0,
    "daemon.max_auto_turns",
  ],
  [
    "the project's fifty-first of the day",
    spent(0),
    system("child_added"),
    50,
    "daemon.auto_react_daily_budget",
  ],
  ["the same after a crash", spent(0), system("crash"), 50, null],
])("the budget that refuses %s", (_name, used, starter, today, key) => {
  expect(spentBudget(USUAL, used, starter, today)).toBe(key);
});

test("a limit of 0 lets agents start any number of turns", () => {
  const settings = settingsSchema.parse({ limits: { max_turns_without_human: 0 } });
  expect(spentBudget(settings, spent(5000), { actor: "agent", cause: "unblock" })).toBeNull();
});

test("only a person's work turn resets the automatic budgets", () => {
  const used = spent(2, { crash: 2 });
  expect(charge(used, { actor: "human", cause: "unblock" })).toEqual(spent(0));
  expect(charge(used, { actor: "human", cause: "review" })).toEqual(spent(0, { crash: 2 }));
  expect(charge(used, { actor: "builder", cause: "unblock" })).toEqual(spent(3, { crash: 2 }));
  expect(charge(used, system("auto_fix"))).toEqual(used);
});

test.each([
  ["exponential", [0, 1, 5, 25, 60]],
  ["linear", [0, 1, 2, 3, 4]],
  ["none", [0, 0, 0, 0, 0]],
])("%s back-off waits %j minutes", (auto_react_backoff, minutes) => {
  const settings = settingsSchema.parse({ daemon: { auto_react_backoff } });
  expect([0, 1, 2, 3, 4].map((earlier) => backoffMs(settings, earlier) / 60_000)).toEqual(minutes);
});
