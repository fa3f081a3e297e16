import { refusePersonsPush } from "@lazy/core/access/pushes";
import { allows } from "@lazy/core/access/roles";
import { LazyError } from "@lazy/core/errors";
import type { GitAccess } from "@lazy/git/http-backend";
import { enqueueFollowAdopted } from "../../branches/adoption";
import { taskBranches } from "../../branches/origin/follow-origin";
import { findHostedBranches } from "../../branches/origin/hosted-branches";
import { refreshProject } from "../../branches/origin/refresh-project";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { requireRoom } from "../../kernel/files/repository-room";
import { transact } from "../../kernel/transact";

/** People may clone any project of theirs, and push to one that Lazy hosts. */
export async function personAccess(
  engine: Engine,
  caller: Person,
  { name, pushes, movesRefs }: { name: string; pushes: boolean; movesRefs: boolean },
): Promise<{ projectId: string; access: GitAccess }> {
  const { project, role } = await findProject(engine, caller, name, pushes ? "steer" : "read");
  if (pushes && project.origin) {
    throw new LazyError(
      "forbidden",
      `Lazy holds only a copy of this repository. Push to its origin, ${project.origin}.`,
    );
  }
  const taken = movesRefs ? [...(await taskBranches(engine, project.id))] : [];
  // A task's branch may hold a secret that its agent committed, and git cannot mask one.
  const isKeptFromSecrets =
    !allows(role, "steer") &&
    (await engine.db.variable.count({ where: { projectId: project.id, isSecret: true } })) > 0;
  return {
    projectId: project.id,
    access: {
      alsoVisible: [],
      onlyBranch: isKeptFromSecrets ? (project.defaultBranch ?? undefined) : undefined,
      // Old histories often have harmless faults, and only a sandbox ever checks these objects out.
      checkObjects: false,
      roomBytes: pushes ? await requireRoom(engine, project.id) : Infinity,
      refusePush: (ref) => refusePersonsPush(ref, taken),
      async afterPush() {
        await findHostedBranches(engine, project.id);
        await refreshProject(engine, project);
        await transact(engine, async (change) => {
          await change.enqueue("project.tidy", project.id);
          await enqueueFollowAdopted(change, project.id);
        });
      },
    },
  };
}
