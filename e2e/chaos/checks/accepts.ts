import { git } from "@lazy/testkit/repositories";
import type { Evidence, Finding } from "./evidence";

/** The commits of a branch, each with the task that its trailer names. */
async function landings(repo: string, branch: string): Promise<string[][]> {
  const format = "--format=%H %(trailers:key=Lazy-Task,valueonly,separator=%x20)";
  return (await git(repo, "log", format, branch)).split("\n").map((line) => line.split(" "));
}

/** The target has one commit for a complete task, the one on record and with all its work, and none for any other. */
export async function acceptsLandOnce({ tasks, ledger }: Evidence): Promise<Finding> {
  const violations: string[] = [];
  for (const task of tasks) {
    const { code, accepts, status } = task;
    const parent = tasks.find(({ id }) => id === task.parentId);
    const [repo, branch] = parent?.head ? [task.repo, parent.head] : [task.project.origin, "main"];
    const found = (await landings(repo, branch))
      .filter(([, name]) => name === code)
      .map(([commit]) => commit);
    const recorded = accepts.filter(({ state }) => state === "landed").map(({ commit }) => commit);
    if (found.length !== Number(status === "complete") || found.join() !== recorded.join())
      violations.push(`${code} is ${status}, with [${recorded}] on record and [${found}] on its target.`);
    else if (found[0]) {
      const file = (at: string, commit: unknown) => git(at, "ls-tree", `${commit}`, `${code}.txt`);
      if ((await file(repo, found[0])) !== (await file(task.repo, task.head)))
        violations.push(`What landed of ${code} is not its last head.`);
    }
    for (const { id } of ledger.accepts.filter((accept) => accept.task === code)) {
      const state = accepts.find((accept) => accept.id === id)?.state ?? "missing";
      if (state !== "landed" && state !== "refused") violations.push(`An accept of ${code} is ${state}.`);
    }
  }
  return { checked: tasks.flatMap(({ accepts }) => accepts).length, violations };
}
