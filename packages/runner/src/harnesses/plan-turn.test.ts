// @module-tag long
import { type AgentBench, startAgentBench } from "@lazy/testkit/agent-bench";
import { prefixChanges } from "@lazy/testkit/prefix-changes";
import { afterAll, beforeAll, expect, test } from "vitest";

let bench: AgentBench;
beforeAll(async () => {
  bench = await startAgentBench();
});
afterAll(() => bench.close());

const WRITE = "echo $LAZY_STEP > step.txt && git add . && git commit -qm Work && echo committed";

/** Tries to commit in every turn. */
const script = ({ prompt, results }) =>
  results.length
    ? { text: prompt.includes("## Plan first") ? "My plan." : "Done." }
    : { calls: [{ name: "Bash", input: { command: WRITE } }] };

test.for(["claude-code", "codex"])(
  "%s cannot write while it plans, and works in the same conversation once the plan is approved",
  async (harness) => {
    const files = { "lazy.toml": 'automation.setup = "echo built > built.txt"' };
    const task = await bench.start({ agent: { harness }, script }, { files, plan: true });
    expect(await task.settled()).toMatchObject({ plan_ready: true, plan: { text: "My plan." }, commits: [] });
    expect(bench.model.conversations.at(-1).results[0].output).toContain("Read-only file system");

    const worked = await task.unblock("");
    expect(worked).toMatchObject({
      planning: false,
      turn: { kind: "work", report: "Done.", uncommitted: [] },
    });
    expect(await task.git("show", `${worked.head}:step.txt`)).toBe("work");
    const { prompt, answers } = bench.model.conversations.at(-1);
    expect([prompt.includes("has approved the plan"), answers[0]]).toEqual([true, "My plan."]);
    expect(prefixChanges(bench.model.requests)).toEqual([]);
  },
);
