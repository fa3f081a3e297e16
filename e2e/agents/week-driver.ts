import { type BranchingScript, lazyTool, replay } from "@lazy/sample/branching-script";
import type { Script } from "@lazy/sample/scripted-model";

export const PLAN = "The pieces touch different files, so I would run them all at once.";

function* open(cluster: string): BranchingScript<string[]> {
  const { tasks } = yield* lazyTool("list", { task_id: cluster });
  return tasks.filter(({ status }) => status === "backlog").map(({ code }) => code);
}

/** Moves the children to the cheap profile, and tries to start one too soon. */
function* plan(cluster: string): BranchingScript {
  const children = yield* open(cluster);
  for (const task_id of children) yield* lazyTool("edit", { task_id, agent: "script" });
  const { error } = yield* lazyTool("start", { task_id: children[0] });
  return error ? PLAN : "I started a child.";
}

function* drive(cluster: string): BranchingScript {
  const task_ids = yield* open(cluster);
  for (const task_id of task_ids) yield* lazyTool("start", { task_id });
  for (let pending = task_ids; pending.length; )
    ({ pending } = yield* lazyTool("wait", { task_ids: pending }));
  const { accepted } = yield* lazyTool("accept", { task_ids });
  yield* lazyTool("final", {});
  return `${accepted.length} children have landed.`;
}

/** The model's part as the driver of a cluster whose children exist already. */
export function weekDriver(cluster: string): Script {
  return ({ prompt, results }) => replay((prompt.includes("## Plan first") ? plan : drive)(cluster), results);
}
