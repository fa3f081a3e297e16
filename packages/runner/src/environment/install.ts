import { messageOf } from "@lazy/core/errors";
import { madeByInstall } from "@lazy/core/prompts/worktree-prompts";
import { describeUse } from "@lazy/core/snapshots/snapshot-use";
import { isNoSandbox } from "../run/outcomes";
import type { Run } from "../run/run";
import { removeLaid } from "../snapshots/clear";
import { orderFor } from "../snapshots/order";
import { NO_SNAPSHOT, type Provided, provide } from "../snapshots/provide";
import { listTaskFiles } from "../snapshots/task-files";
import type { Worktree } from "../worktree/worktree";
import type { Tools } from "./tools";

/** After a failure, the worktree has no snapshot at all. `briefing` tells the agent what it has. */
export type Installed = Provided & { briefing: string[] };

export function problemOf({ failure }: Installed): string | null {
  return failure ? [failure.what, failure.advice ?? []].flat().join("\n\n") : null;
}

/** The task's own files may be the cause, and only an agent that starts can mend those. So this is no crash. */
function asFailure({ signal, assignment }: Run, error: unknown): Provided {
  // The host's own trouble, such as a full disk, says nothing of a merge that is being checked.
  const isHosts = assignment.kind !== "turn" && error instanceof Error && "errno" in error;
  if (signal.aborted || isNoSandbox(error) || isHosts) throw error;
  const cause = messageOf(error);
  const what = cause.startsWith("automation.install") ? cause : `automation.install met an error: ${cause}`;
  return { ...NO_SNAPSHOT, failure: { what } };
}

/** Gives the worktree what `install` makes of its files, and takes away what any other install made. */
export async function install(run: Run, worktree: Worktree, tools: Tools): Promise<Installed> {
  const { transcript, assignment } = run;
  const { install } = assignment.automation;
  if (!install && !worktree.state().laid) return { ...NO_SNAPSHOT, briefing: [] };
  const task = await listTaskFiles(worktree);
  const provided = install
    ? await orderFor(run, worktree, { install, tools, task })
        .then((order) => provide(run, worktree, task, order))
        .catch((error: unknown) => asFailure(run, error))
    : NO_SNAPSHOT;
  const isUnwanted = !install || provided.failure;
  const stuck =
    isUnwanted && (await removeLaid(worktree, task).catch((error: unknown) => asFailure(run, error)));
  // Only now is it known which of these the snapshot has.
  await worktree.box.exec(tools.homeSettings.argv, tools.homeSettings).catch(async (error: unknown) => {
    await provided.release();
    throw error;
  });
  if (isUnwanted) return { ...stuck, ...provided, briefing: [] };
  if (provided.use?.warm) transcript.notice("info", describeUse(provided.use));
  for (const warning of provided.warnings) transcript.notice("warning", warning);
  const { roots, overlaid = [] } = worktree.state().laid ?? {};
  const made = roots?.work.length ? [madeByInstall(roots.work, overlaid.includes("work"))] : [];
  return { ...provided, briefing: [...made, ...provided.warnings] };
}
