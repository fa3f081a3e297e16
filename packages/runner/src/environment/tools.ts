import type { Mount } from "@lazy/sandbox/sandbox";
import type { Run } from "../run/run";
import type { Worktree } from "../worktree/worktree";
import { toolVariables } from "./variables";

export type Tools = {
  env: Record<string, string>;
  /** What could not be installed, with the next step. */
  problem: string | null;
  /** Paragraphs that tell the agent what it has. */
  briefing: string[];
};

/** What a run's sandbox shows beside its worktree and its agent. */
export async function toolMounts({ context }: Run): Promise<Mount[]> {
  const shown = (context.shown ?? []).map((folder) => ({ source: folder, target: folder }));
  return context.driver.runsHostPrograms ? shown : [];
}

/** Once the worktree is checked out, and before any of the project's own commands. */
export async function prepareTools(_: Run, { box }: Worktree): Promise<Tools> {
  return { env: await toolVariables(box), problem: null, briefing: [] };
}
