import type { Install } from "@lazy/core/runner/environment";
import { installFilter } from "@lazy/core/snapshots/install-files";
import { type InstallFile, recipeOf } from "@lazy/core/snapshots/recipe";
import type { Tools } from "../environment/tools";
import type { Run } from "../run/run";
import type { Worktree } from "../worktree/worktree";
import type { Order } from "./build";
import { readInputs } from "./read-inputs";
import { stageInputs } from "./stage-inputs";
import type { TaskFiles } from "./task-files";

/** A project with no Node of its own is lent the runner's, and native addons are built for it. */
function systemOf({ context: { driver, shown = [] }, assignment }: Run): string[] {
  const image = driver.ownImage ? (assignment.sandbox.image ?? driver.ownImage) : "";
  return [driver.name, image, process.arch, process.version, ...shown];
}

/** Works out which snapshot a worktree needs. */
export async function orderFor(
  run: Run,
  worktree: Worktree,
  { install, tools, task }: { install: Install; tools: Tools; task: TaskFiles },
): Promise<Order> {
  const { variables, sandbox } = run.assignment;
  const hosts = sandbox.allow_hosts.map(({ pattern }) => pattern);
  const recipeWith = (files: InstallFile[]) =>
    recipeOf({ install, system: systemOf(run), tools: tools.identity, variables, hosts, files });
  const paths = task.paths.filter(installFilter(install.inputs));
  const recipe = recipeWith(await readInputs(worktree, paths));
  return {
    recipe,
    hook: install,
    tools,
    async stage(root) {
      const files = await stageInputs(worktree, paths, root);
      if (recipeWith(files).key === recipe.key) return files;
      throw new Error("Its files changed while they were read.");
    },
  };
}
