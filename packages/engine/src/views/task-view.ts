import { landingStyle } from "@lazy/core/accept/landing-reasons";
import { keyOf } from "@lazy/core/accept/protected-files";
import { withdrawingActions } from "@lazy/core/accept/queue";
import { allows } from "@lazy/core/access/roles";
import { clusterProgress, isCluster } from "@lazy/core/clusters/children";
import { inShort } from "@lazy/core/evidence/checks";
import { LIMITS } from "@lazy/core/limits";
import type { Effort } from "@lazy/core/settings/agents";
import { previewLabel } from "@lazy/core/tasks/previews";
import { actionsFor } from "@lazy/core/tasks/statuses";
import type { DraftKind, TaskView } from "@lazy/core/tasks/views";
import { isFromForge } from "@lazy/core/turns/inputs";
import { gavePlan } from "@lazy/core/turns/planning";
import { type PricedUsage, totalUsage } from "@lazy/core/turns/usage";
import { listCommits } from "@lazy/git/commits";
import { adoptionView, isAdopted } from "../branches/adoption";
import { branchOf } from "../branches/branch-of";
import { protectedChangesOf } from "../branches/undecided-files";
import { acceptReader } from "../features/accept/accept-view";
import { evaluateNow } from "../features/accept/evaluate-accept";
import { proposedMessage } from "../features/accept/landing-message";
import { isWithdrawing } from "../features/accept/withdraw-accept";
import { whyNotEditable } from "../features/notes/comment";
import { byCaller, signed } from "../kernel/access/by";
import type { Steerer } from "../kernel/access/caller";
import type { ProjectScope } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";
import { uploadView } from "../kernel/files/uploads";
import { projectName, repoOf, taskUrl } from "../kernel/places";
import { projectMask } from "../kernel/project-variables";
import { readConsistently } from "../kernel/read-consistently";
import { settingsOf } from "../kernel/settings-of";
import { TASK_PARTS } from "../kernel/task";
import { ATTACHMENTS, attachmentView } from "../lifecycle/attachments";
import { NOTES } from "../lifecycle/inputs";
import { reviewSettingsOf } from "../lifecycle/review-settings";
import { reviewView } from "../lifecycle/reviews";
import { previewPage } from "../runs/preview-addresses";
import { evidenceView } from "./evidence-view";
import { LATEST_PULL, pullView } from "./pull-view";
import { raisedItemView } from "./raised-item-views";
import { taskSummaries } from "./task-summaries";
import { turnView } from "./turn-view";

const DRAFTS_SHOWN = 20;

export async function taskView(
  engine: Engine,
  caller: Steerer,
  scope: ProjectScope & { task: { id: string } },
): Promise<TaskView> {
  const { id } = scope.task;
  const ownDrafts = { authorId: { in: caller.kind === "person" ? [caller.userId] : [] } };
  const { task, family } = await readConsistently(engine, async (db) => {
    const task = await db.task.findUniqueOrThrow({
      where: { id },
      include: {
        turns: { orderBy: { sequence: "asc" } },
        ...TASK_PARTS,
        pairing: true,
        inputs: { where: NOTES, orderBy: { serial: "asc" } },
        attachments: ATTACHMENTS,
        journal: { orderBy: { id: "asc" } },
        raisedItems: { orderBy: { serial: "asc" } },
        drafts: {
          where: ownDrafts,
          orderBy: { createdAt: "asc" },
          take: -DRAFTS_SHOWN,
          include: { uploads: { orderBy: { createdAt: "asc" } } },
        },
        accepts: { orderBy: { createdAt: "desc" }, take: 1 },
        lineComments: {
          where: { ...ownDrafts, sentInTurn: null },
          select: { id: true },
          orderBy: { createdAt: "asc" },
        },
        pulls: LATEST_PULL,
        connector: { select: { name: true } },
        reviews: {
          where: { OR: [{ landed: false }, { task: { status: "complete" } }] },
          orderBy: { turn: "asc" },
        },
      },
    });
    const members = { OR: [{ id: { in: [id, ...task.leftUnfinished] } }, { parentId: id }] };
    return { task, family: await taskSummaries(engine, members, db) };
  });
  const summary = family.find((member) => member.id === id);
  if (!summary) throw new Error(`${task.code} has more subtasks than can be listed`);
  const { branch, pairing, turns } = task;
  const maySubmit = (scope.project.origin !== null || isAdopted(task)) && task.parentId === null;
  const settings = settingsOf(engine, scope.project);
  const mayCheck = Boolean(settings.automation.accept_check) && summary.diff_stat.files > 0;
  const actions = actionsFor(task).filter(
    (action) => (action !== "submit" || maySubmit) && (action !== "check" || mayCheck),
  );
  const [pull] = task.pulls;
  const [commits, mask, weighed, review] = await Promise.all([
    branch ? listCommits(repoOf(engine, task.projectId), branch, LIMITS.commitsListed) : [],
    projectMask(engine, task.projectId),
    actions.includes("accept") ? evaluateNow(engine, caller, scope.project, task) : null,
    reviewSettingsOf(engine.db, task, settings),
  ]);
  const others = family.filter((member) => member.id !== id).reverse();
  const children = others.filter(({ parent }) => parent === task.code);
  const protectedFiles = protectedChangesOf(task).map((change) => ({
    ...change,
    path: mask.text(change.path),
    approved: branchOf(task).approvals.includes(keyOf(change)),
  }));
  const schedule = task.scheduleId
    ? await engine.db.schedule.findUnique({ where: { id: task.scheduleId }, select: { name: true } })
    : null;
  const latest = turns.at(-1);
  const planned = turns.findLast(gavePlan);
  const ranAs = turns.findLast(({ kind, agent }) => kind !== "review" && agent === task.agent);
  // An accept from before the latest turn or a reopen says nothing about the work as it is now.
  const lastAccept = task.accepts.find(({ state, createdAt }) =>
    state === "landed" ? task.status === "complete" : !latest || createdAt >= latest.queuedAt,
  );
  const withdrawing =
    lastAccept && isWithdrawing(task, byCaller(caller))
      ? withdrawingActions(lastAccept, task.pullState === "open")
      : [];
  const mayAct = allows(scope.role, "steer");
  // After the accept's evaluation, which has asked the origin where the target is now.
  const evidence = await evidenceView(engine, task, summary, settings);

  return {
    ...summary,
    check: evidence.check && inShort(evidence.check),
    flags: evidence.flags.map(({ code }) => code),
    project: projectName(scope),
    url: taskUrl(engine, scope, task.code),
    scripted: scope.project.scripted,
    prompt: task.prompt,
    schedule: schedule?.name ?? null,
    plan: planned ? { turn: planned.sequence, text: planned.report ?? "" } : null,
    branch: branch?.name ?? null,
    target: task.target,
    base: branch?.base ?? null,
    head: branch?.head ?? null,
    model: task.model ?? ranAs?.model ?? null,
    effort: (task.effort ?? ranAs?.effort ?? null) as Effort | null,
    runner: task.connector?.name ?? task.runner,
    pairing: pairing && { by: pairing.name, until: pairing.until.toISOString() },
    services: Object.keys(mayAct && branch ? settings.serve.services : {}).map((name) => ({
      name,
      url: previewPage(engine, previewLabel(id, name)),
    })),
    close_reason: task.closeReason,
    rejected: task.rejected,
    usage: totalUsage(turns.flatMap(({ usage }) => usage as PricedUsage[])),
    turns: turns.map(turnView),
    attachments: task.attachments.map((one) => attachmentView(engine.env, one)),
    comments: task.inputs.map((note) => ({
      id: note.id,
      content: note.text,
      delivered_in_turn: note.heardInTurn,
      read_at: note.heardAt?.toISOString() ?? null,
      raised_item: note.raisedItemId,
      from_forge: isFromForge(note),
      editable: mayAct && !whyNotEditable(note, byCaller(caller)),
      ...signed(note),
    })),
    journal: task.journal.map((entry) => ({ id: String(entry.id), content: entry.text, ...signed(entry) })),
    raised_items: task.raisedItems.map((item) => raisedItemView(item, task)),
    children,
    left_unfinished: others.filter(({ parent }) => parent !== task.code),
    ...(isCluster(task) && { cluster_progress: clusterProgress(task.code, others) }),
    commits: commits.map((commit) => ({ ...commit, message: mask.text(commit.message) })),
    drafts: task.drafts.map(({ id, kind, text, uploads, createdAt }) => ({
      id,
      kind: kind as DraftKind,
      text,
      attachments: uploads.map((upload) => uploadView(engine.env, upload)),
      created_at: createdAt.toISOString(),
    })),
    pending_line_comments: task.lineComments.map((comment) => comment.id),
    actions: mayAct ? [...actions, ...withdrawing] : [],
    accept_blockers: weighed?.blockers ?? [],
    accept_warnings: weighed?.warnings ?? [],
    commit_message: weighed && (await proposedMessage(engine, task, mask)),
    landing: landingStyle(task, settings.git.landing),
    rescued_work: weighed?.rescued ?? [],
    review,
    reviews: task.reviews.map(reviewView),
    evidence,
    protected_files: protectedFiles,
    protected_justification: protectedFiles.length ? branchOf(task).justification : null,
    pull_request: pull ? pullView(pull, byCaller(caller).actor === "human") : null,
    adopted: adoptionView(task),
    submitted_branch:
      branch?.submittedHead && !task.pullState && !task.parentId
        ? {
            name: branchOf(task).originName,
            head: branch.originHead,
            unpushed: branch.head !== branch.originHead,
          }
        : null,
    last_accept: lastAccept ? await acceptReader(engine.db)(lastAccept, task) : null,
    transcript_length: task.transcriptLength,
  };
}
