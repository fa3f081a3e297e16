import { subjectAndBody } from "@lazy/core/accept/commit-message";
import { historyChanged } from "@lazy/core/accept/landing-reasons";
import { isLazyError } from "@lazy/core/errors";
import {
  inForgeQueue,
  mergeRefused,
  pullBlockers,
  pullClosed,
  pullMoved,
} from "@lazy/core/forge/merge-reasons";
import { pullRef } from "@lazy/core/forge/words";
import type { Accept } from "@lazy/db/client";
import type { MergeMethod } from "@lazy/forge/forge";
import { wordsOf } from "@lazy/forge/forges";
import { areSigned } from "@lazy/git/history";
import { branchOf } from "../../branches/branch-of";
import { refreshProject } from "../../branches/origin/refresh-project";
import { pauseAfter, withForge } from "../../connections/open-forge";
import type { Engine } from "../../kernel/engine";
import { withNamedLease } from "../../kernel/named-lease";
import { repoOf } from "../../kernel/places";
import { settingsOf } from "../../kernel/settings-of";
import { endAccepts } from "../accept/end-accept";
import { setGate } from "../pulls/publish-status";
import { loadPullContext, type PullContext, pullLease, updatePull } from "../pulls/pull-context";
import { retryMessage } from "../pulls/reconcile-pull";
import { syncForgeBranch } from "../pulls/sync-forge-branch";
import { awaitForgeQueue, enterForgeQueue, isOverdue } from "./await-forge-queue";
import type { Member } from "./build-stack";
import { checkedStack } from "./check-stack";
import { explainDelay } from "./explain-delay";
import { type CheckedMerge, inspectHistory } from "./inspect-history";
import { type Landing, type Round, refuse } from "./landing";
import { messageOf, noteHistory } from "./landing-commit";
import { refuseUnlessRenamed } from "./target-gone";

// The forge's merge is the commit point. Each round first asks whether it has happened, so a worker may die anywhere.

const SOON = { retryInMs: 1000 };
const RETRY_MS = 5000;

/** How long the forge may take to decide whether it can merge. */
const MERGEABILITY_WAIT_MS = 2 * 60_000;

/** How long an outage may keep the task in `merging`, where nobody can act on it. */
const OUTAGE_MS = 3_600_000;

export async function landByPull(engine: Engine, accept: Landing): Promise<Round> {
  const { projectId } = accept.task;
  const row = await engine.db.pullRequest.findFirst({ where: { taskId: accept.taskId, state: "open" } });
  if (!row) return SOON;
  const round = await withNamedLease(engine, pullLease(projectId, row.id), async (): Promise<Round> => {
    const loaded = await loadPullContext(engine, row.id);
    if (!loaded) return SOON;
    try {
      return await withForge(engine, loaded.link, (forge) => merge({ ...loaded, forge }, accept));
    } catch (error) {
      if (!isLazyError(error)) throw error;
      const { pushes } = await engine.db.accept.findUniqueOrThrow({ where: { id: accept.id } });
      // A request to merge that got no answer may have succeeded.
      // If a refusal hides such a merge, the poll finds it.
      const isTooLong = accept.queuedAt ? isOverdue(engine, accept) : isLate(loaded, accept, OUTAGE_MS);
      const isInDoubt = pushes > 0 && error.code === "forge_unreachable" && !isTooLong;
      const mayWait = error.details.retry_at || isInDoubt;
      if (!mayWait) {
        const message = error.message + (accept.queuedAt ? " The merge queue may still merge it." : "");
        return refuse(engine, accept, [{ ...accept, pushes }], { code: error.code, message });
      }
      const place = accept.queuedAt ? [inForgeQueue(wordsOf(loaded.link.forge))] : [];
      await explainDelay(engine, [accept], ...place, { code: error.code, message: retryMessage(error) });
      return { retryInMs: pauseAfter(engine, error, accept.queuedAt ? engine.env.forgePollMs : RETRY_MS) };
    }
  });
  return round === "busy" ? { retryInMs: 250 } : round;
}

async function merge(context: PullContext, accept: Landing): Promise<Round> {
  const { engine, forge, row } = context;
  const { task, target, head } = accept;
  const land = async (as: Accept, commit: string): Promise<Round> => {
    await endAccepts(engine, task.projectId, [as], { state: "landed", commit });
    return "look again";
  };
  const pull = await forge.readPull(row.number ?? 0, { thorough: true });
  // With another head, the merge was someone else's, which the pull request's next reconcile handles.
  if (pull.merged && pull.head === head) return land(accept, pull.merged.commit ?? head);
  if (pull.state !== "open")
    return refuse(engine, accept, [accept], pull.merged ? pullMoved(forge) : pullClosed(forge));
  if (accept.queuedAt) return awaitForgeQueue(context, accept, pull);
  // The answer to an earlier round was lost.
  if (accept.pushes > 0 && pull.mergeability === "queued") return enterForgeQueue(context, accept);

  const { origin, project } = await refreshProject(engine, task.project);
  const tip = await origin.fetch(target);
  if (!tip) return refuseUnlessRenamed(engine, accept);
  const current = { ...accept, task: { ...task, project } };
  const stack = await checkedStack(engine, current, { tip, origin });
  if (!Array.isArray(stack)) return stack;
  const [{ commit: checked }] = stack as [Member];

  if (accept.overrides.includes("secret") && row.clearedHead !== head)
    await updatePull(context, { clearedHead: head });
  const synced = await syncForgeBranch(context, pull);
  if (!synced.isOnForge)
    return refuse(engine, accept, [accept], mergeRefused(forge, synced.problem ?? "Sync the task first."));
  // The push reworded or signed its commits, and the accept has moved to the copies.
  if (branchOf(context.task).head !== head) return SOON;
  const isNews = await setGate(context, head, {
    state: "passed",
    description: `Accepted by ${accept.author}.`.slice(0, 140),
  });
  if (synced.pushed || isNews) return SOON;
  if (pull.head !== head || pull.target !== target || pull.mergeability === "unknown") {
    return isLate(context, accept, MERGEABILITY_WAIT_MS)
      ? refuse(
          engine,
          accept,
          [accept],
          mergeRefused(forge, "It has not found out whether it can. Try again."),
        )
      : SOON;
  }
  // An admin's token could bypass the forge's requirements, so Lazy checks them itself.
  await updatePull(context, { mergeability: pull.mergeability, unmet: pull.unmet ?? [] });
  const blockers = pullBlockers(forge, pull.mergeability, pull.unmet);
  if (blockers.length) return refuse(engine, accept, [accept], ...blockers);

  const methods = await mergeMethods(engine, current, { checked, onto: tip });
  const { subject, body } = subjectAndBody(await messageOf(engine, accept));
  const [asked] = await engine.db.accept.updateManyAndReturn({
    where: { id: accept.id, state: "landing" },
    data: { pushes: { increment: 1 } },
  });
  // It has just been withdrawn.
  if (!asked) return "look again";
  const result = await forge.mergePull(pull.number, {
    head,
    title: `${subject} (${pullRef(forge, pull.number)})`,
    message: body,
    methods,
  });
  if (result.kind === "merged") return land(asked, result.commit);
  if (result.kind === "queued") return enterForgeQueue(context, accept);
  return refuse(
    engine,
    accept,
    [asked],
    result.kind === "moved" ? pullMoved(forge) : mergeRefused(forge, result.words),
  );
}

/** The ways in which the forge may merge, best first. It can only take the branch's commits as they are. */
async function mergeMethods(engine: Engine, accept: Landing, merge: CheckedMerge): Promise<MergeMethod[]> {
  const { project } = accept.task;
  const { landing, sign } = settingsOf(engine, project).git;
  // A rebase drops signatures.
  const last: MergeMethod[] = sign ? [] : ["rebase"];
  const isUnsigned = sign && !(await areSigned(repoOf(engine, project.id), accept.head, merge.onto));
  if (landing === "squash") return isUnsigned ? ["squash"] : ["squash", "merge", ...last];
  const obstacle = isUnsigned ? "unsigned" : (await inspectHistory(engine, accept, merge)).obstacle;
  await noteHistory(engine, accept, obstacle && historyChanged(obstacle, "squashed"));
  return obstacle ? ["squash"] : ["merge", "squash", ...last];
}

function isLate(
  { engine, settings }: Omit<PullContext, "forge">,
  accept: Landing,
  patienceMs: number,
): boolean {
  const { accept_check, accept_check_timeout } = settings.automation;
  const checkMs = accept_check ? 1000 * accept_check_timeout : 0;
  return engine.now().getTime() - (accept.begunAt ?? accept.createdAt).getTime() > patienceMs + checkMs;
}
