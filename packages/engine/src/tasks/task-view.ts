import { allows } from "@lazy/core/access/roles";
import { LIMITS } from "@lazy/core/limits";
import type { Effort } from "@lazy/core/settings/agents";
import { actionsFor } from "@lazy/core/tasks/statuses";
import type { TaskView } from "@lazy/core/tasks/views";
import { type ModelUsage, totalUsage } from "@lazy/core/turns/usage";
import { listCommits } from "@lazy/git/commits";
import { acceptView } from "../accept/accept-view";
import { blockersAsLastSeen } from "../accept/weigh-accept";
import { byCaller, signed } from "../access/by";
import type { Steerer } from "../access/caller";
import type { ProjectScope } from "../access/scope";
import type { Engine } from "../engine";
import { whyNotEditable } from "../notes/add-note";
import { raisedItemView } from "../notes/raised-item-views";
import { projectName, projectUrl, repoOf } from "../projects/places";
import { snapshot } from "../snapshot";
import { turnView } from "../turns/turn-view";
import { taskSummaries } from "./task-summaries";

const DRAFTS_SHOWN = 20;

export async function taskView(
  engine: Engine,
  caller: Steerer,
  scope: ProjectScope & { task: { id: string } },
): Promise<TaskView> {
  const { id } = scope.task;
  const ownDrafts = { authorId: { in: caller.kind === "person" ? [caller.userId] : [] } };
  const { task, family } = await snapshot(engine, async (db) => ({
    task: await db.task.findUniqueOrThrow({
      where: { id },
      include: {
        turns: { orderBy: { sequence: "asc" } },
        notes: { orderBy: { serial: "asc" } },
        journal: { orderBy: { id: "asc" } },
        raisedItems: { orderBy: { serial: "asc" } },
        drafts: { where: ownDrafts, orderBy: { createdAt: "asc" }, take: -DRAFTS_SHOWN },
        accepts: { orderBy: { createdAt: "desc" }, take: 1 },
      },
    }),
    family: await taskSummaries(engine, { OR: [{ id }, { parentId: id }] }, db),
  }));
  const summary = family.find((member) => member.id === id);
  if (!summary) throw new Error(`${task.code} has more subtasks than can be listed`);
  const { base, head, turns } = task;
  const actions = actionsFor(task.status);
  const [commits, blockers] = await Promise.all([
    base && head ? listCommits(repoOf(engine, task.projectId), base, head, LIMITS.commitsListed) : [],
    actions.includes("accept") ? blockersAsLastSeen(engine, task) : [],
  ]);
  const latest = turns.at(-1);
  const ranAs = latest?.agent === task.agent ? latest : undefined;
  // An accept from before the latest turn or a reopen says nothing about the work as it is now.
  const lastAccept = task.accepts.find(({ state, createdAt }) =>
    state === "landed" ? task.status === "complete" : !latest || createdAt >= latest.queuedAt,
  );
  const mayAct = allows(scope.role, "steer");

  return {
    ...summary,
    project: projectName(scope),
    url: `${projectUrl(engine, scope)}/tasks/${task.code}`,
    scripted: scope.project.scripted,
    prompt: task.prompt,
    branch: task.branch,
    target: task.target,
    base,
    head,
    model: task.model ?? ranAs?.model ?? null,
    effort: (task.effort ?? ranAs?.effort ?? null) as Effort | null,
    close_reason: task.closeReason,
    rejected: task.rejected,
    usage: totalUsage(turns.flatMap(({ usage }) => usage as ModelUsage[])),
    turns: turns.map(turnView),
    comments: task.notes.map((note) => ({
      ...{
        id: note.id,
        content: note.text,
        delivered_in_turn: note.deliveredInTurn,
        raised_item: note.raisedItemId,
      },
      editable: mayAct && !whyNotEditable(note, byCaller(caller)),
      ...signed(note),
    })),
    journal: task.journal.map((entry) => ({ id: String(entry.id), content: entry.text, ...signed(entry) })),
    raised_items: task.raisedItems.map((item) => raisedItemView(item, task)),
    children: family.filter((member) => member.id !== id).reverse(),
    commits,
    drafts: task.drafts.map(({ id, kind, text, createdAt }) => ({
      id,
      kind,
      text,
      created_at: createdAt.toISOString(),
    })),
    actions: mayAct ? [...actions] : [],
    accept_blockers: blockers,
    last_accept: lastAccept ? acceptView(lastAccept) : null,
    transcript_length: task.transcriptLength,
  };
}
