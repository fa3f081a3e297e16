import type { BranchPosition } from "@lazy/core/runner/assignment";
import type { Lease } from "@lazy/core/runner/protocol";
import type { Engine } from "../engine";
import { branchOf } from "../tasks/branch-of";
import { readHeld } from "./lease";

export async function readBranch(engine: Engine, lease: Lease): Promise<BranchPosition> {
  const { head, base } = branchOf((await readHeld(engine, lease)).task);
  return { head, floor: base };
}
