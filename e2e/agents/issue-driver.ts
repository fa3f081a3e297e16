import { type BranchingScript, lazyTool, replay } from "@lazy/sample/branching-script";
import type { Script } from "@lazy/sample/scripted-model";

export const CLUSTER = "Ready issues";

/** Starts these children, and lands them. */
function* run(task_ids: string[]): BranchingScript<void> {
  for (const task_id of task_ids) yield* lazyTool("start", { task_id });
  for (let pending = task_ids; pending.length; )
    ({ pending } = yield* lazyTool("wait", { task_ids: pending }));
  yield* lazyTool("accept", { task_ids });
}

function* delegate(goal: string): BranchingScript<void> {
  const { code } = yield* lazyTool("create", { goal, prompt: "Keep it small." });
  yield* run([code]);
}

function* drive(prompt: string): BranchingScript {
  const comments = [...prompt.matchAll(/comment "(line-\d+)"/g)].map(([, key]) => key);
  const expected = /expected (\w+)\.txt/.exec(prompt)?.[1];
  if (expected) yield* delegate(`Add ${expected}`);
  else if (comments.length) yield* delegate("Add tests");
  else yield* run((yield* lazyTool("list", { task_id: "ready-issues" })).tasks.map(({ code }) => code));
  for (const comment of comments) yield* lazyTool("reply", { comment, message: `Tested, for ${comment}.` });
  yield* lazyTool("final", {});
  return "Every child has landed.";
}

/** A child whose goal is "Add x" commits x.txt. */
function* work(thing: string): BranchingScript {
  const command = `echo ${thing} > ${thing}.txt && git add . && git commit -m 'Add ${thing}'`;
  yield { calls: [{ name: "Bash", input: { command } }] };
  yield* lazyTool("final", {});
  return `Added ${thing}.`;
}

/** The model's part as the driver of a cluster of issues, and as each child. */
export const issueDriver: Script = ({ prompt, results }) => {
  const thing = /^# Goal: Add (\w+)/m.exec(prompt)?.[1];
  return replay(thing ? work(thing) : drive(prompt), results);
};
