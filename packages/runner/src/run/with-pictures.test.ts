import { expect, test } from "vitest";
import { withPictures } from "./with-pictures";

/** A step that crashes with this detail every time. Gives how it ends, and how many pictures each try had. */
async function crashing(detail, { count, followsPictures }) {
  const tries = [];
  const { kind } = await withPictures(
    { pictures: Array(count).fill({}), followsPictures },
    () => {},
    async (pictures) => {
      tries.push(pictures.length);
      return { outcome: { kind: "crashed", detail }, hasAnswered: false, isResumed: true };
    },
  );
  return [kind, tries];
}

test("a refusal of pictures ends only a conversation that has some", async () => {
  const refusal = "400 This model does not support image input";
  expect(await crashing(refusal, { count: 0, followsPictures: false })).toEqual(["crashed", [0]]);
  expect(await crashing(refusal, { count: 1, followsPictures: false })).toEqual(["crashed", [1, 0]]);
  expect(await crashing(refusal, { count: 1, followsPictures: true })).toEqual(["conversation_lost", [1, 0]]);
});

test.for([
  "429 Request too large for this model on tokens per min",
  "529 overloaded; mcp server image-tools exited",
  "API Error: Connection error.",
  "500 Internal server error",
])("%j costs neither the pictures nor the conversation", async (detail) => {
  expect(await crashing(detail, { count: 1, followsPictures: true })).toEqual(["crashed", [1]]);
});

test("a line number is not taken for a status", async () => {
  expect(await crashing("at agent.js:413:9", { count: 0, followsPictures: true })).toEqual(["crashed", [0]]);
});
