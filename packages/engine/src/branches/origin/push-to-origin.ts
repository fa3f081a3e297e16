import { forgeKind } from "@lazy/forge/forges";
import { type Push, pushCommit, type Remote } from "@lazy/git/remote";
import type { OriginFacts } from "../../connections/origin-remote";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { uploadNewObjects } from "../lfs/new-objects";

/** Every commit that Lazy sends to an origin goes through here, after the LFS objects that it points to. */
export async function pushToOrigin(
  engine: Engine,
  project: OriginFacts,
  remote: Remote,
  move: { branch: string; onto: string | null; commit: string },
): Promise<Push> {
  const held = await uploadNewObjects(engine, project, remote, move);
  const push = held ?? (await pushCommit(repoOf(engine, project.id), remote, move));
  if (push.kind !== "refused") return push;
  const link = await engine.db.forgeLink.findUnique({
    where: { projectId: project.id },
    select: { forge: true },
  });
  const remedy = link && forgeKind(link.forge).remedyForPush?.(push.words);
  return remedy ? { ...push, words: `${push.words} ${remedy}` } : push;
}
