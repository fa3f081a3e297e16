import type { Reason } from "@lazy/core/errors";
import type { Accept, Project, Task } from "@lazy/db/client";
import type { Engine } from "../engine";
import { missingLfsObjects } from "../lfs/new-objects";
import { settingsOf } from "../settings/settings-of";
import { unknownSubmoduleCommits } from "../submodules/unknown-commits";
import { ensureCheck } from "./queue-check";
import { squashCommit } from "./squash-commit";
import { weighAccept } from "./weigh-accept";

export type Landing = Accept & { task: Task & { project: Project } };

export type Prepared =
  { kind: "ready"; commit: string } | { kind: "refused"; reasons: Reason[] } | { kind: "checking" };

/** The commit that may land on `tip`, once nothing stands in its way and the project's check has passed on it. */
export async function prepareCommit(
  engine: Engine,
  accept: Landing,
  tip: string,
  isUnsynced: boolean,
): Promise<Prepared> {
  const { task, actor, overrides } = accept;
  const weigh = () =>
    weighAccept(engine, task.project, task, tip, {
      actor,
      overrides,
      isUnsynced,
      acceptId: accept.id,
      // Its landing asks the forge afresh.
      withoutForge: task.pullState === "open",
      reviewedHead: accept.head,
    });
  const { blockers, tree } = await weigh();
  if (!tree) return { kind: "refused", reasons: blockers };
  const commit = await squashCommit(engine, task, { tree, onto: tip });
  const missing = await missingLfsObjects(engine, task.project, { onto: tip, commit });
  if (missing) return { kind: "refused", reasons: [missing] };
  const unknown = await unknownSubmoduleCommits(engine, task.project, { onto: tip, commit });
  if (unknown.length) return { kind: "refused", reasons: unknown };
  if (!settingsOf(engine, task.project).automation.accept_check || overrides.includes("check"))
    return { kind: "ready", commit };
  const check = await ensureCheck(engine, accept, { tree, commit, onto: tip });
  if (check === "passed") return { kind: "ready", commit };
  if (check === "running") return { kind: "checking" };
  return { kind: "refused", reasons: check === "failed" ? (await weigh()).blockers : [check] };
}
