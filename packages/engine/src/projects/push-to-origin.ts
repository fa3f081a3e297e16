import { type Push, pushCommit, type Remote } from "@lazy/git/remote";
import type { Engine } from "../engine";
import { uploadNewObjects } from "../lfs/new-objects";
import type { OriginFacts } from "./origin-remote";
import { repoOf } from "./places";

/** Every commit that Lazy sends to an origin goes through here, after the LFS objects that it points to. */
export async function pushToOrigin(
  engine: Engine,
  project: OriginFacts,
  remote: Remote,
  move: { branch: string; onto: string | null; commit: string },
): Promise<Push> {
  const held = await uploadNewObjects(engine, project, remote, move);
  return held ?? pushCommit(repoOf(engine, project.id), remote, move);
}
