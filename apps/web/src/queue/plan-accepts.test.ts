import type { TaskView } from "@lazy/core/tasks/views";
import { expect, test } from "vitest";
import { type Candidate, planAccepts } from "./plan-accepts";

const CONFLICT = { code: "merge_conflict", message: "It conflicts with main." };

function parked(code: string, fields: Partial<TaskView> = {}, since?: Partial<TaskView>): Candidate {
  const first = {
    code,
    head: "a1",
    target: "main",
    actions: ["accept"],
    accept_blockers: [],
    ...fields,
  } as TaskView;
  return { summary: first, first, now: since && { ...first, ...since } };
}

function planned(...candidates: Candidate[]) {
  const { accepted, leftOut } = planAccepts(candidates);
  return {
    accepted: accepted.map(({ code }) => code),
    leftOut: Object.fromEntries(leftOut.map(({ task, reasons }) => [task.code, reasons.join(" ")])),
  };
}

test("tasks keep their order, and one that is blocked or not parked is left out with its reason", () => {
  const working = { summary: parked("busy").summary };
  expect(
    planned(parked("b"), parked("clash", { accept_blockers: [CONFLICT] }), working, parked("a")),
  ).toEqual({
    accepted: ["b", "a"],
    leftOut: { clash: CONFLICT.message, busy: "Only a parked task can be accepted." },
  });
});

test.each([
  ["gains commits", {}, { head: "b2" }, /new commits/],
  ["is moved", {}, { target: "lazy/other" }, /has changed/],
  ["is accepted by someone else", {}, { actions: [] }, /Only a parked task/],
  ["becomes blocked", {}, { accept_blockers: [CONFLICT] }, /conflicts/],
  ["stops being blocked", { accept_blockers: [CONFLICT] }, { accept_blockers: [] }, /has changed/],
])("a task that %s while the dialog is open is left out", (_, fields, since, reason) => {
  expect(planned(parked("a", fields, since))).toEqual({
    accepted: [],
    leftOut: { a: expect.stringMatching(reason) },
  });
});

test("a parent is left out only if one of its subtasks is about to land in it", () => {
  expect(planned(parked("top"), parked("sub", { parent: "top" })).accepted).toEqual(["sub"]);
  const blocked = parked("sub", { parent: "top", accept_blockers: [CONFLICT] });
  expect(planned(parked("top"), blocked).accepted).toEqual(["top"]);
});

test("tasks beyond the limit of one call are left out", () => {
  const { accepted, leftOut } = planned(...Array.from({ length: 201 }, (_, at) => parked(`t${at}`)));
  expect(accepted).toHaveLength(200);
  expect(leftOut).toEqual({ t200: "At most 200 tasks are accepted at once." });
});
