import { git } from "@lazy/testkit/repositories";
import type { Evidence, Finding } from "./evidence";

/** Goes by what the check itself printed, not by the result that Lazy gave it. Of a stack, the top counts. */
export async function onlyCheckedWorkLands({ tasks }: Evidence): Promise<Finding> {
  const violations: string[] = [];
  let checked = 0;
  const inProject = tasks.filter(({ slug }) => slug === "checked");
  const printed = inProject.flatMap(({ checks }) => checks.map(({ tail }) => tail));
  for (const { code, repo, accepts, checks } of inProject) {
    if (checks.some(({ endedAt }) => !endedAt)) violations.push(`A check of ${code} never ended.`);
    for (const { commit, top } of accepts.filter(({ state }) => state === "landed")) {
      const tree = await git(repo, "rev-parse", `${top}^{tree}`);
      checked++;
      if ((await git(repo, "merge-base", `${commit}`, `${top}`)) !== commit)
        violations.push(`${code} landed as ${commit}, which is not in its stack.`);
      if (!printed.some((tail) => tail.includes(`passed ${tree}`)))
        violations.push(`${code} landed under the tree ${tree}, which no check passed.`);
    }
  }
  return { checked, violations };
}
