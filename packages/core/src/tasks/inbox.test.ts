import { expect, test } from "vitest";
import { needOf } from "./inbox";

const parked = { status: "blocked", ending: "final", final: true };

test.each([
  [{}, "review"],
  [{ final: false }, "waiting"],
  [{ open_questions: 1, stopped: true }, "question"],
  [{ status: "interrupted", ending: "crashed" }, "failure"],
  [{ status: "interrupted", ending: "crashed", retry_at: "soon" }, null],
  [{ driven: true, open_questions: 1 }, null],
  [{ status: "working" }, null],
  [{ status: "backlog" }, null],
  [{ status: "conflict" }, "approval"],
  [{ verdict: "failed" }, "findings"],
  [{ status: "submitted", spent_budget: { key: "daemon.max_auto_turns" } }, "budget"],
  [{ spent_budget: { key: "limits.max_turns_without_human" } }, "review"],
])("a task with %j needs: %s", (facts, need) => {
  expect(needOf({ ...parked, ...facts } as never)).toBe(need);
});
