// @module-tag long
import { HARNESSES } from "@lazy/core/settings/agents";
import { type AgentBench, startAgentBench } from "@lazy/testkit/agent-bench";
import { createProject } from "@lazy/testkit/projects";
import { startTask, stepsAgent, toolCall } from "@lazy/testkit/test-runner";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readBounds } from "../bounds";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

/** Gives the most runs, and so sandboxes, that the runner has held at once. */
async function useRunner(slots: number, waiting: number): Promise<() => number> {
  let [live, most] = [0, 0];
  await bench.changeRunner({
    slots,
    bounds: readBounds({ LAZY_WAITING_SANDBOXES: String(waiting) }),
    onRun() {
      most = Math.max(most, ++live);
      return () => void live--;
    },
  });
  return () => most;
}

const quietly = (name: string, input: object) => `${toolCall(name, input)} > /dev/null`;
const delegate = (...codes: string[]) =>
  [
    ...codes.flatMap((code) => [
      quietly("lazy_create", { goal: "A part", code }),
      quietly("lazy_start", { task_id: code }),
    ]),
    ...codes.flatMap((code) => [
      quietly("lazy_wait", { task_ids: [code] }),
      quietly("lazy_accept", { task_id: code }),
    ]),
  ].join("\n");
const WORK = "touch $LAZY_TASK; git add .; git commit -qm $LAZY_TASK";
const isSuspension = (notice: string) => notice.includes("LAZY_WAITING_SANDBOXES");

test("children that each wait on a subtask finish on one slot, in two sandboxes, each in one turn", async () => {
  const most = await useRunner(1, 1);
  const children = ["one", "two"];
  const scripts = children.flatMap((code) => [
    [`${code}.work`, delegate(`${code}-part`)],
    [`${code}-part.work`, WORK],
  ]);
  const agent = stepsAgent({ "top.work": delegate(...children), ...Object.fromEntries(scripts) });
  const { project } = await createProject(bench.server, agent);
  const top = await startTask(bench.server, project, { code: "top" });

  const { head, turns } = await top.settled();
  expect(turns).toMatchObject([{ ending: "undeclared", problem: null }]);
  expect(await top.git("ls-tree", "--name-only", `${head}`)).toMatch(/one-part\ntwo-part/);
  expect(most()).toBe(2);
  expect((await top.notices()).some(isSuspension)).toBe(true);
  const runs = await bench.server.engine.db.run.findMany({ select: { requeues: true } });
  expect(runs).toEqual(Array(5).fill({ requeues: 0 }));
});

test.each(HARNESSES.filter((harness) => harness !== "command"))(
  "a suspended turn of %s goes on in its conversation on another runner, with its files and the answer to its wait",
  async (harness) => {
    await useRunner(1, 0);
    let move = () => {};
    const moved = new Promise<void>((resolve) => (move = resolve));
    const call = (name: string, input: Record<string, unknown>) => ({
      calls: [{ name: `mcp__lazy__${name}`, input }],
    });
    const opening = [
      { calls: [{ name: "Bash", input: { command: "echo half > loose" } }] },
      call("lazy_create", { goal: "A part", code: "child", prompt: "Be the child" }),
      call("lazy_start", { task_id: "child" }),
      call("lazy_wait", { task_ids: ["child"] }),
    ];
    const task = await bench.start({
      agent: { harness },
      script({ prompt, prompts, results }) {
        if (prompts.join().includes("Be the child"))
          return moved.then(() => ({ text: "The child's report" }));
        if (!prompt.includes("Your wait is over")) return opening[results.length];
        const finish = { calls: [{ name: "Bash", input: { command: "cat loose; rm loose" } }] };
        return results[0] ? { text: `${prompts.join()} ${results[0].output}` } : finish;
      },
    });
    await expect.poll(async () => (await task.notices()).some(isSuspension)).toBe(true);
    await useRunner(1, 0);
    move();

    const { turns } = await task.settled();
    expect(turns).toMatchObject([{ ending: "undeclared", uncommitted: [] }]);
    expect(turns[0].report).toMatch(/The first words.*lazy_wait answered.*The child's report.*half/s);
    expect(turns[0].report).not.toContain("cut off");
  },
);
