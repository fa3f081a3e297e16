import { expect, test } from "vitest";
import { crashStreak } from "./crashes";

/** Oldest first, each as CAUSE:ENDING, or as CAUSE alone while it runs. */
const turns = (story) =>
  story
    .split(" ")
    .map((turn, at) => ({ sequence: at + 1, cause: turn.split(":")[0], ending: turn.split(":")[1] ?? null }))
    .reverse();

test.each([
  ["start", null],
  ["start:crashed crash", null],
  ["start:crashed crash:crashed", { crashes: 2, last: 2, since: 1 }],
  ["start:crashed crash:crashed crash", { crashes: 2, last: 2, since: 1 }],
  ["start:crashed crash:crashed crash:crashed", { crashes: 3, last: 3, since: 1 }],
  ["start:crashed crash:crashed crash:final", null],
  ["start:crashed crash:crashed unblock", null],
  ["start:crashed crash:crashed unblock:crashed", { crashes: 3, last: 3, since: 3 }],
  ["start:crashed crash:final unblock:crashed", null],
])("whether a task keeps crashing after %s", (story, streak) => {
  expect(crashStreak(turns(story))).toEqual(streak);
});
