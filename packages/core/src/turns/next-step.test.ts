import fc from "fast-check";
import { expect, test } from "vitest";
import { decideNextStep } from "./next-step";

const completed = { kind: "completed", report: "" };
const work = { name: "work", fresh_conversation: false };
const calm = { stopRequested: false, declaredFinal: false, hasLooseFiles: false };

test.each([
  ["a prepared run gets its work", { step: null, outcome: completed }, { name: "work" }],
  [
    "work that was declared done is final",
    { step: work, outcome: completed, declaredFinal: true },
    { ending: "final" },
  ],
  ["other work is undeclared", { step: work, outcome: completed }, { ending: "undeclared" }],
  [
    "loose files get a step",
    { step: work, outcome: completed, hasLooseFiles: true },
    { name: "loose_files" },
  ],
  [
    "a crash after a final is a crash",
    { step: work, outcome: { kind: "crashed", detail: "" }, declaredFinal: true },
    { ending: "crashed" },
  ],
  [
    "a lost conversation is begun again",
    { step: work, outcome: { kind: "conversation_lost" } },
    { freshConversation: true },
  ],
])("%s", (_name, facts, decision) => {
  expect(decideNextStep({ ...calm, ...facts })).toMatchObject(decision);
});

test("whatever a runner reports, a turn closes within three steps, and a stop closes it at once", () => {
  const report = fc.record({
    outcome: fc.oneof(
      { weight: 4, arbitrary: fc.constantFrom(completed, { kind: "conversation_lost" }) },
      {
        weight: 1,
        arbitrary: fc.constantFrom({ kind: "stopped" }, { kind: "failed", cause: "bad_key", detail: "" }),
      },
    ),
    stopRequested: fc.nat(9).map((roll) => roll === 0),
    declaredFinal: fc.boolean(),
    hasLooseFiles: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(report, { minLength: 4, maxLength: 4 }), (reports) => {
      let step = null;
      for (const facts of reports) {
        const decision = decideNextStep({ ...facts, step });
        expect(decision.ending === "stopped").toBe(facts.stopRequested);
        if (decision.kind === "close") return true;
        step = { name: decision.name, fresh_conversation: decision.freshConversation };
      }
      return false;
    }),
    { seed: 7, numRuns: 2000 },
  );
});
