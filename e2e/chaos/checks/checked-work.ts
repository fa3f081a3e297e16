import { git } from "@lazy/testkit/repositories";
import type { Evidence, Finding } from "./evidence";

/** Goes by what the check itself printed, not by the result that Lazy gave it. */
export async function onlyCheckedWorkLands({ tasks }: Evidence): Promise<Finding> {
  const violations: string[] = [];
  let checked = 0;
  for (const { code, repo, accepts, checks } of tasks.filter(({ slug }) => slug === "checked")) {
    if (checks.some(({ endedAt }) => !endedAt)) violations.push(`A check of ${code} never ended.`);
    for (const { commit } of accepts.filter(({ state }) => state === "landed")) {
      const tree = await git(repo, "rev-parse", `${commit}^{tree}`);
      checked++;
      if (!checks.some(({ tail }) => tail.includes(`passed ${tree}`)))
        violations.push(`${code} landed the tree ${tree}, which no check passed.`);
    }
  }
  return { checked, violations };
}
