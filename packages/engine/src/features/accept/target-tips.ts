import type { Tip } from "@lazy/core/evidence/blame";
import type { Check } from "@lazy/db/client";
import { firstParentsSince } from "@lazy/git/commits";
import { branchOf } from "../../branches/branch-of";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import type { Task } from "../../kernel/task";

const MOST_TIPS = 1000;

/**
 * The tips that a task's target has had, from the last on which the task passed, or else from its base, up to the
 * one on which it fails. Commits in a row that no accept made count as one.
 */
export async function tipsBefore(
  engine: Engine,
  task: Task,
  { head, target, onto, settings }: Pick<Check, "head" | "target" | "onto" | "settings">,
): Promise<Tip[]> {
  const { db } = engine;
  const checks = await db.check.findMany({
    where: { taskId: task.id, head, settings, result: { not: null }, cause: { notIn: ["stack", "target"] } },
    select: { onto: true, result: true, cause: true },
    orderBy: { serial: "desc" },
  });
  const pass = checks.find(({ result, cause }) => result === "passed" && cause !== "bisect");
  const from = pass?.onto ?? branchOf(task).base;
  const commits = await firstParentsSince(repoOf(engine, task.projectId), onto, from, MOST_TIPS);
  const accepts = await db.accept.findMany({
    where: { commit: { in: commits }, target, state: "landed", task: { projectId: task.projectId } },
    select: { commit: true, task: { select: { code: true } } },
  });
  const codes = new Map(accepts.map(({ commit, task: landed }) => [commit, landed.code]));
  const kept = commits.filter(
    (commit, at) => codes.has(commit) || codes.has(commits[at + 1] ?? "") || commit === onto,
  );
  return [from, ...kept].map((commit) => ({
    commit,
    code: codes.get(commit) ?? null,
    result: commit === onto ? "failed" : (checks.find((check) => check.onto === commit)?.result ?? null),
  }));
}
