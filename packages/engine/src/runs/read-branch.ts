import type { BranchPosition } from "@lazy/core/runner/checkout";
import type { Lease } from "@lazy/core/runner/lease";
import { setRef } from "@lazy/git/refs";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";
import { syncingOf } from "../sync/plan-sync";
import { branchOf } from "../tasks/branch-of";
import { publishBranch } from "../tasks/task-refs";
import { readHeld } from "./lease";

/** With the refs in place that the runner fetches next. */
export async function readBranch(engine: Engine, lease: Lease): Promise<BranchPosition> {
  const { task } = await readHeld(engine, lease);
  const { head, floor } = branchOf(task);
  const merge = syncingOf(task);
  await publishBranch(engine, task);
  if (merge) await setRef(repoOf(engine, task.projectId), merge.carrier.ref, merge.carrier.commit);
  return { head, floor, merge };
}
