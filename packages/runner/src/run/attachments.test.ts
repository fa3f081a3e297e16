// @module-tag long

import { LIMITS } from "@lazy/core/limits";
import { type AgentBench, startAgentBench } from "@lazy/testkit/agent-bench";
import { modelCalls, prefixChanges } from "@lazy/testkit/prefix-changes";
import { noisePicture, picturesIn, upload } from "@lazy/testkit/uploads";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { CHARS_PER_TOKEN, estimatedChars } from "../gateway/meter-size";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterEach(() => (bench.model.front = undefined));
afterAll(() => bench.close());

const done = () => ({ text: "Done." });
const shell = (command: string) => ({ calls: [{ name: "Bash", input: { command } }] });
const bodies = () => modelCalls(bench.model.requests).map(({ body }) => body);
const uploadAll = async ({ project }, files) => {
  const ids = [];
  for (const [name, content] of files) ids.push((await upload(bench.server, project, name, content)).id);
  return ids;
};
async function unblock(task, ...files) {
  const attachments = await uploadAll(task.ref, files);
  await bench.server.api.tasks.unblock.mutate({ ...task.ref, feedback: "Look", attachments });
  return task.settled();
}
const refusePictures = async (request, answer) => {
  if (picturesIn((await request.clone().text()) || "{}").length === 0) return answer(request);
  const error = { type: "invalid_request_error", message: "unknown variant `image_url`, expected `text`" };
  return Response.json({ type: "error", error }, { status: 400 });
};

describe.each(["claude-code", "codex", "acp"])("%s", (harness) => {
  test("sends the model a pasted picture as a picture, once, in a first turn and in a resumed one", async () => {
    const [first, second] = [await noisePicture(), await noisePicture()];
    const task = await bench.start({ agent: { harness }, script: done }, { attach: { "image.png": first } });
    expect((await task.settled()).turn).toMatchObject({ report: "Done." });
    await unblock(task, ["image.png", second]);
    expect(bodies().map(picturesIn)).toEqual([[first], [first, second]]);
    expect(bench.model.conversations.at(-1).prompt).toContain('in order: "image-2.png"');
    expect(prefixChanges(bench.model.requests)).toEqual([]);
  });
});

describe.each(["claude-code", "codex"])("%s", (harness) => {
  test("finds a note's file in its folder when it hears the note, in the middle of a step", async () => {
    const picture = await noisePicture();
    const replies = [
      async () => {
        const { ref } = await started;
        const attachments = await uploadAll(ref, [
          ["new.log", "Fresh words"],
          ["new.png", picture],
        ]);
        await bench.server.api.tasks.comment.mutate({ ...ref, message: "See these", attachments });
        return shell("true");
      },
      () => shell('cat "$LAZY_ATTACHMENTS_DIR/new.log"'),
    ];
    const started = bench.start({ agent: { harness }, script: () => (replies.shift() ?? done)() });
    expect((await (await started).settled()).attachments).toMatchObject([
      { delivered_in_turn: 1 },
      { delivered_in_turn: 1 },
    ]);
    expect(bodies().map((body) => [body.includes("new.png"), body.includes("Fresh words")])).toEqual([
      [false, false],
      [true, false],
      [true, true],
    ]);
    // Codex's hook takes only text, which says where the picture is.
    expect(picturesIn(bodies()[1])).toEqual(harness === "codex" ? [] : [picture]);
  });

  test("goes on with a model that takes no pictures, also where its conversation holds one", async () => {
    const task = await bench.start(
      { agent: { harness }, script: done },
      { attach: { "a.png": await noisePicture() } },
    );
    await task.settled();
    bench.model.front = refusePictures;
    const { turn, attachments } = await unblock(task, ["b.png", await noisePicture()]);
    expect([turn, attachments[1]]).toMatchObject([
      { problem: null, report: "Done." },
      { delivered_in_turn: 2 },
    ]);
    expect(bench.model.conversations.at(-1).prompt).toContain('"b.png"');
    expect((await task.notices()).join()).toContain("sends it without them");
  });
});

test("a huge picture, a damaged one and many others make a request that a provider takes, and a fair estimate", async () => {
  const small = await noisePicture();
  const attach = {
    ...Object.fromEntries(Array.from({ length: 25 }, (_, at) => [`${at}.png`, small])),
    "huge.png": await noisePicture(2400, 2000),
    "cut.png": small.subarray(0, 2000),
  };
  const task = await bench.start({ agent: { harness: "codex" }, script: done }, { attach });
  const { turn } = await task.settled();
  expect(turn.report).toBe("Done.");
  expect(turn.prompt).toContain('"cut.png" (picture that Lazy could not read');
  const sizes = picturesIn(bodies()[0]).map(({ length }) => length);
  expect(sizes).toHaveLength(LIMITS.picturesPerPrompt);
  expect(sizes.at(-1)).toSatisfy((size) => size > 100_000 && size <= LIMITS.pictureBytes);
  expect(estimatedChars(bodies()[0]) / CHARS_PER_TOKEN).toBeLessThan(60_000);
});

test("the folder holds the task's files and cannot be written, also on another runner that has no sandbox", async () => {
  const look =
    'cd "$LAZY_ATTACHMENTS_DIR"; for file in *; do echo "$file $(wc -c <"$file")"; (echo more >>"$file") 2>/dev/null && echo changed; done; true';
  const log = "A line of a long log.\n".repeat(120_000);
  const task = await bench.start(
    { agent: { harness: "command", command: ["sh", "-c", look] }, script: done },
    { attach: { "run.log": log, "old.txt": "Old" } },
  );
  expect((await task.settled()).turn.report).toBe(`old.txt 3\nrun.log ${log.length}`);

  await bench.changeRunner({ sandbox: { name: "none" } });
  await bench.server.api.tasks.edit.mutate({ ...task.ref, remove_attachments: ["old.txt"] });
  const { turn, diff_stat } = await unblock(task, ["../$(id) 'x'.txt", "Text"]);
  expect(turn).toMatchObject({ report: `$(id) 'x'.txt 4\nrun.log ${log.length}`, uncommitted: [] });
  expect(diff_stat.files).toBe(0);
});
