import type { BranchPosition } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/protocol";
import type { Engine } from "../engine";
import { branchOf } from "../tasks/branch-of";
import { publishBranch } from "../tasks/task-refs";
import { readHeld } from "./lease";

export async function readBranch(engine: Engine, lease: Lease): Promise<BranchPosition> {
  const { task } = await readHeld(engine, lease);
  const { head, floor } = branchOf(task);
  // The runner fetches it next.
  await publishBranch(engine, task);
  return { head, floor };
}
