import fc from "fast-check";
import { expect, test } from "vitest";
import { decideNextStep, isFinalAfter } from "./next-step";

const NOW = new Date("2030-01-01T00:00:00Z");
const completed = { kind: "completed", report: "" };
const afterWork = {
  kind: "work",
  step: { name: "work", fresh_conversation: false },
  outcome: completed,
  done: ["work"],
  requeues: 0,
  markers: [],
};
const checked = { declaredFinal: true, hasCheck: true };
const failed = { ...checked, hasFailedCheck: true };
const limitUntil = (resets_at) => ({ outcome: { kind: "usage_limit", resets_at, detail: "" } });

test.each([
  ["a prepared run gets its work", { step: null, done: [] }, { name: "work" }],
  ["work that was declared done is final", { declaredFinal: true }, { ending: "final" }],
  ["a blocking item outranks a final", { declaredFinal: true, needsInput: true }, { ending: "needs_input" }],
  ["other work is undeclared", {}, { ending: "undeclared" }],
  [
    "a sync's turn is asked about loose files too",
    { kind: "sync", done: ["sync"], hasLooseFiles: true },
    { name: "loose_files" },
  ],
  [
    "a secret is named before anything is reviewed",
    { hasLeaks: true, declaredFinal: true, needsSelfReview: true },
    { name: "secret" },
  ],
  [
    "a secret that a later step commits is named too",
    { hasLeaks: true, done: ["work", "loose_files"] },
    { name: "secret" },
  ],
  [
    "a sync that keeps its markers fails",
    { kind: "sync", markers: ["a"], done: ["sync", "conflict_markers"] },
    { ending: "failed" },
  ],
  ["notes go before loose files", { hasNewNotes: true, hasLooseFiles: true }, { name: "notes" }],
  ["loose files go before post_turn", { hasLooseFiles: true, hasPostTurn: true }, { name: "loose_files" }],
  [
    "loose files are asked about once",
    { hasLooseFiles: true, done: ["work", "loose_files"] },
    { kind: "close" },
  ],
  [
    "an ask has no closing steps",
    { kind: "ask", done: ["ask"], hasLooseFiles: true, hasPostTurn: true },
    { kind: "close" },
  ],
  [
    "a final is checked after post_turn",
    { ...checked, hasPostTurn: true, done: ["work", "post_turn"] },
    { name: "await_check" },
  ],
  ["work with no final is not checked", { hasCheck: true }, { ending: "undeclared" }],
  ["a question is not kept waiting for a check", { ...checked, needsInput: true }, { ending: "needs_input" }],
  [
    "a pass closes the turn, with no second post_turn",
    { ...checked, hasPostTurn: true, done: ["work", "post_turn", "await_check"] },
    { ending: "final" },
  ],
  ["a failure goes to the agent", { ...failed, done: ["work", "await_check"] }, { name: "check" }],
  ["and is checked again", { ...failed, done: ["work", "await_check", "check"] }, { name: "await_check" }],
  [
    "but goes to it only once",
    { ...failed, done: ["work", "await_check", "check", "await_check"] },
    { ending: "final" },
  ],
  [
    "what the agent does about a note that came during the check is checked too",
    { ...checked, done: ["work", "await_check", "notes"] },
    { name: "await_check" },
  ],
  [
    "a crash after a final is a crash",
    { outcome: { kind: "crashed", detail: "" }, declaredFinal: true },
    { ending: "crashed" },
  ],
  [
    "a lost conversation is begun again",
    { outcome: { kind: "conversation_lost" } },
    { freshConversation: true },
  ],
  [
    "a turn that is handed back goes on at once",
    { outcome: { kind: "handed_back" } },
    { kind: "requeue", until: null },
  ],
  ["but not for ever", { outcome: { kind: "handed_back" }, requeues: 20 }, { ending: "crashed" }],
  [
    "a usage limit is waited out",
    limitUntil("2030-01-01T05:00:00Z"),
    { until: new Date("2030-01-01T05:00:00Z") },
  ],
  [
    "a reset time in the past still makes a pause",
    limitUntil("2020-01-01T00:00:00Z"),
    { until: new Date("2030-01-01T00:00:01Z") },
  ],
])("%s", (_name, facts, decision) => {
  expect(decideNextStep({ ...afterWork, ...facts }, NOW)).toMatchObject(decision);
});

test("whatever a runner reports, a turn with no new notes closes within twelve steps, and a stop closes it at once", () => {
  const report = fc.record({
    outcome: fc.oneof(
      { weight: 8, arbitrary: fc.constant(completed) },
      { weight: 1, arbitrary: fc.constantFrom({ kind: "conversation_lost" }, { kind: "stopped" }) },
    ),
    stopRequested: fc.nat(19).map((roll) => roll === 0),
    declaredFinal: fc.boolean(),
    isBehind: fc.boolean(),
    hasLooseFiles: fc.boolean(),
    hasPostTurn: fc.boolean(),
    hasCheck: fc.boolean(),
    hasFailedCheck: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(report, { minLength: 13, maxLength: 13 }), (reports) => {
      let step = null;
      const done = [];
      for (const facts of reports) {
        if (step && facts.outcome === completed) done.push(step.name);
        const decision = decideNextStep({ ...afterWork, ...facts, step, done }, NOW);
        expect(decision.ending === "stopped").toBe(facts.stopRequested);
        if (decision.kind === "close") return true;
        step = { name: decision.name, fresh_conversation: decision.freshConversation };
      }
      return false;
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test("a later turn cancels a final by committing or by asking", () => {
  expect(isFinalAfter(true, { ending: "undeclared", committed: false })).toBe(true);
  expect(isFinalAfter(true, { ending: "undeclared", committed: true })).toBe(false);
  expect(isFinalAfter(true, { ending: "needs_input", committed: false })).toBe(false);
});
