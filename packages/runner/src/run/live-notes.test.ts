// @module-tag long
import { type AgentBench, startAgentBench } from "@lazy/testkit/agent-bench";
import { modelCalls, prefixChanges } from "@lazy/testkit/prefix-changes";
import { connectServer } from "@lazy/worker/connect-server";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const NOTE = `Stop, leave that file alone. ${"Really. ".repeat(3000)}That is all.`;
const shell = (command: string) => ({ calls: [{ name: "Bash", input: { command } }] });
const never = (signal: AbortSignal) =>
  new Promise((done) => signal.addEventListener("abort", () => done({})));
/** How often each request holds the note. */
const counts = () => modelCalls(bench.model.requests).map(({ body }) => body.split(NOTE).length - 1);

/** Starts a task whose model gives these replies in order. Each is given the task, and a way to leave the note. */
async function start(harness, ...replies) {
  const script = async (_, signal) => {
    const task = await started;
    const comment = () => bench.server.api.tasks.comment.mutate({ ...task.ref, message: NOTE });
    return (await replies.shift()?.({ task, comment, signal })) ?? { text: "Done." };
  };
  const started = bench.start({ agent: { harness }, script });
  return started;
}
const commentDuring =
  (reply) =>
  ({ comment }) =>
    comment().then(() => reply);

describe.each(["claude-code", "codex"])("%s", (harness) => {
  test("reads a note whole in its next request, and the task says when while the turn still runs", async () => {
    let seen: unknown;
    const task = await start(
      harness,
      commentDuring(shell("exit 1")),
      () => ({ text: "I will leave it.", ...shell("true") }),
      async ({ task }) => {
        await expect.poll(async () => (await task.show()).comments[0].read_at).not.toBeNull();
        seen = await task.show();
      },
    );
    const { turns } = await task.settled();
    expect(counts()).toEqual([0, 1, 1]);
    expect(seen).toMatchObject({ status: "working", comments: [{ delivered_in_turn: 1, editable: false }] });
    expect(turns).toMatchObject([{ report: "Done." }]);
    expect(await task.notices()).toEqual(["Lazy hands the agent 1 new note."]);

    await task.unblock();
    expect(counts()).toEqual([0, 1, 1, 1]);
    expect(prefixChanges(bench.model.requests)).toEqual([]);
  });

  test("has not read a note if it is stopped before it answers, and is given it again", async () => {
    const task = await start(harness, commentDuring(shell("true")), ({ signal }) => never(signal));
    await expect.poll(counts).toEqual([0, 1]);
    await bench.server.api.tasks.stop.mutate(task.ref);
    expect((await task.settled()).comments).toMatchObject([{ delivered_in_turn: null, read_at: null }]);

    expect((await task.unblock()).comments).toMatchObject([{ delivered_in_turn: 2 }]);
    expect(bench.model.conversations.at(-1).prompt).toContain(NOTE);
  });
});

test("a subagent is not given the note, and the main conversation has it as soon as that is back", async () => {
  const delegate = { calls: [{ name: "Agent", input: { description: "Look", prompt: "Look around" } }] };
  const task = await start(
    "claude-code",
    () => delegate,
    commentDuring(shell("true")),
    () => ({ text: "I looked." }),
  );
  expect((await task.settled()).comments).toMatchObject([{ delivered_in_turn: 1 }]);
  const asked = bench.model.conversations.map(({ prompts }) => prompts[0] === "Look around");
  expect(asked).toEqual([false, true, true, false]);
  expect(counts()).toEqual([0, 0, 0, 1]);
});

test("a note that comes during the last request is handed over before the turn closes", async () => {
  const task = await start("claude-code", commentDuring({ text: "First report." }));
  expect((await task.settled()).turns).toMatchObject([{ report: "Done." }]);
  expect(counts()).toEqual([0, 1]);
});

test("tool results that are too large for the hook do not stall the agent, and the note comes next time", async () => {
  const paths = [1, 2, 3, 4].map((at) => `/tmp/${at}.pdf`);
  const make = `for file in ${paths.join(" ")}; do { echo %PDF-1.4; head -c 2000000 /dev/urandom; } > $file; done`;
  const read = { calls: paths.map((file_path) => ({ name: "Read", input: { file_path } })) };
  const task = await start(
    "claude-code",
    () => shell(make),
    commentDuring(read),
    () => shell("true"),
  );
  expect((await task.settled()).comments).toMatchObject([{ delivered_in_turn: 1 }]);
  expect(counts()).toEqual([0, 0, 0, 1]);
});

test("an ask is given no note", async () => {
  const task = await start("claude-code", () => null, commentDuring(shell("true")));
  await task.settled();
  expect((await task.ask()).comments).toMatchObject([{ delivered_in_turn: null, editable: true }]);
  expect(counts()).toEqual([0, 0, 0]);
});

test("if the server's reply is lost, the agent works on and has the note one request later, once", async () => {
  const real = connectServer(bench.server.url, bench.server.runnerToken);
  let calls = 0;
  const notes = async (input) => {
    const answer = await real.notes(input);
    if (++calls === 1) throw new Error("Lost");
    return answer;
  };
  await bench.changeRunner({ server: { ...real, notes } });
  const task = await start("claude-code", commentDuring(shell("true")), () => shell("true"));
  expect((await task.settled()).comments).toMatchObject([{ delivered_in_turn: 1 }]);
  expect(counts()).toEqual([0, 0, 1]);
});
