import { isDeferred } from "@lazy/core/clusters/children";
import type { Reason } from "@lazy/core/errors";
import { type Finding, headline } from "@lazy/core/review/verdict";
import { type InboxItem, needOf } from "@lazy/core/tasks/inbox";
import { RESTING_STATUSES } from "@lazy/core/tasks/statuses";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { WORK_OR_PLAN } from "@lazy/core/turns/kinds";
import type { Prisma } from "@lazy/db/client";
import type { Person } from "../kernel/access/caller";
import { follow } from "../kernel/access/follow";
import type { ProjectScope } from "../kernel/access/scope";
import { steeredProjects } from "../kernel/access/visible";
import type { Engine } from "../kernel/engine";
import { projectName } from "../kernel/places";
import { topics } from "../kernel/topics";
import { OPEN_QUESTION } from "../lifecycle/open-questions";
import { LATEST_CHECK } from "../runs/read-checks";
import { taskSummaries } from "./task-summaries";

const DETAIL_CHARS = 199;
const LEADING_HEADINGS = /^(#+ .*\n+)+/;

/** What needs a person, in all the projects where the caller can act. Oldest first. */
export async function listInbox(engine: Engine, caller: Person): Promise<InboxItem[]> {
  return inboxOf(engine, await steeredProjects(engine, caller));
}

/** Like `listInbox`, for these projects and only the tasks that `among` selects. */
export async function inboxOf(
  engine: Engine,
  projects: Pick<ProjectScope, "team" | "project">[],
  among: Prisma.TaskWhereInput = {},
): Promise<InboxItem[]> {
  const names = new Map(projects.map((scope) => [scope.project.id, projectName(scope)]));
  const where = {
    ...among,
    projectId: { in: [...names.keys()] },
    status: { in: RESTING_STATUSES },
  };
  const [summaries, rows] = await Promise.all([
    taskSummaries(engine, where),
    engine.db.task.findMany({
      where,
      select: {
        id: true,
        projectId: true,
        parent: { select: { id: true, code: true, type: true } },
        raisedItems: { where: OPEN_QUESTION, select: { title: true }, orderBy: { serial: "asc" }, take: 1 },
        checks: { ...LATEST_CHECK, select: { run: { select: { failure: true } } } },
        accepts: { select: { reasons: true }, orderBy: { createdAt: "desc" }, take: 1 },
        reviews: {
          where: { kind: "separate" },
          select: { findings: true },
          orderBy: { turn: "desc" },
          take: 1,
        },
        turns: {
          where: { kind: { in: WORK_OR_PLAN } },
          select: { problem: true, report: true },
          orderBy: { sequence: "desc" },
          take: 1,
        },
      },
    }),
  ]);
  const summaryOf = new Map(summaries.map((task) => [task.id, task]));
  const items = rows.flatMap(
    ({
      id,
      projectId,
      parent,
      raisedItems: [question],
      turns: [turn],
      reviews: [review],
      accepts: [accept],
      checks: [check],
    }): InboxItem[] => {
      const task = summaryOf.get(id);
      const need = task && needOf(task);
      if (!task || !need) return [];
      // A deferred child's question is raised on its cluster.
      // If that cluster is driven too, its driver handles everything.
      const isClusters =
        parent?.type === "cluster" && (isDeferred(task, parent.code) || summaryOf.get(parent.id)?.driven);
      if (isClusters && need !== "refused") return [];
      const [finding] = (review?.findings ?? []) as Finding[];
      const details = {
        refused: (accept?.reasons as Reason[] | undefined)?.[0]?.message.split("\n")[0],
        question: question?.title,
        // The problem's first paragraph is the same for every crash, so it is dropped.
        failure: task.ending === "crashed" ? turn?.problem?.replace(/^.*\n\n/, "") : turn?.problem,
        check: check?.run.failure?.split("\n")[0],
        budget: task.spent_budget?.message,
        findings: finding && headline(finding),
      };
      const detail =
        Object.entries(details).find(([name]) => name === need)?.[1] ??
        turn?.report?.replace(LEADING_HEADINGS, "").split("\n\n")[0] ??
        "";
      return [
        { ...task, project: names.get(projectId) ?? "", need, detail: clip(oneLine(detail), DETAIL_CHARS) },
      ];
    },
  );
  return items.sort((one, other) => one.updated_at.localeCompare(other.updated_at));
}

/** Yields at once, then whenever the inbox may have changed. */
export async function* followInbox(
  engine: Engine,
  caller: Person,
  abort?: AbortSignal,
): AsyncGenerator<{ changed_at: string }> {
  const toWatch = async () =>
    (await steeredProjects(engine, caller)).map(({ project }) => topics.project(project.id));
  while (!abort?.aborted) {
    const watched = await toWatch();
    for await (const changed of follow(engine, caller, watched, abort)) {
      if (changed.has(topics.access(caller.userId)) && String(await toWatch()) !== String(watched)) break;
      yield { changed_at: engine.now().toISOString() };
    }
  }
}
