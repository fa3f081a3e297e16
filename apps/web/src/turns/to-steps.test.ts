import { expect, test } from "vitest";
import { toSteps } from "./to-steps";

const entries = (...events) => events.map((event, index) => ({ seq: index + 1, turn: 1, at: "", event }));
const call = (id) => ({ type: "tool_call", id, name: "Bash", summary: id, input: "{}" });
const result = (id) => ({ type: "tool_result", id, output: `of ${id}`, is_error: false });
const output = (stream, text) => ({ type: "output", stream, text });

test("each result joins its own call, and one whose call is out of view still shows", () => {
  const steps = toSteps(entries(result("old"), call("a"), call("b"), call("c"), result("b"), result("a")));
  expect(steps.map((step) => [step.call?.id, step.result?.output])).toEqual([
    [undefined, "of old"],
    ["a", "of a"],
    ["b", "of b"],
    ["c", undefined],
  ]);
});

test("neighbouring pieces of one stream read as one text, each time they are read", () => {
  const pieces = entries(output("stdout", "he"), output("stdout", "llo"), output("stderr", "oops"));
  toSteps(pieces);
  expect(toSteps(pieces).map((step) => step.text)).toEqual(["hello", "oops"]);
});
