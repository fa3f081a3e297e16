import { type Push, pushCommit, type Remote } from "@lazy/git/remote";
import type { Engine } from "../engine";
import type { OriginFacts } from "./origin-remote";
import { repoOf } from "./places";

/** Every commit that Lazy sends to an origin goes through here. */
export function pushToOrigin(
  engine: Engine,
  project: OriginFacts,
  remote: Remote,
  move: { branch: string; onto: string | null; commit: string },
): Promise<Push> {
  return pushCommit(repoOf(engine, project.id), remote, move);
}
