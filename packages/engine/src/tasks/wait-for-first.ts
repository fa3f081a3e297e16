import { isSettled } from "@lazy/core/tasks/statuses";
import type { RaisedItemView, TaskSummary } from "@lazy/core/tasks/views";
import type { Steerer } from "../access/caller";
import { findProject, findTask } from "../access/scope";
import { act, type Receipt } from "../act";
import type { Engine } from "../engine";
import { raisedItemView } from "../notes/raised-item-views";
import { shortId } from "../secrets";
import { snapshot } from "../snapshot";
import { topics } from "../topics";
import { waitUntil } from "../wait-until";
import { taskSummaries } from "./task-summaries";
import { idsOf } from "./wait-for-tasks";

/** One wait of an agent or a builder, which may take many calls. `until` is null for no limit. */
export type Wait = Receipt & { id: string; task_ids: string[]; until: number | null };

/** All that whoever steers a task needs in order to decide what comes next, and no diff. */
export type Settlement = TaskSummary & {
  report: string | null;
  problem: string | null;
  uncommitted: string[];
  raised_items: RaisedItemView[];
};

export type FirstSettled = { settled: Settlement[]; pending: string[] };

export async function beginWait(
  engine: Engine,
  caller: Steerer,
  input: { project: string; tasks: string[]; timeout?: number | undefined },
): Promise<Wait> {
  const task_ids = await idsOf(engine, caller, input);
  const until = input.timeout === undefined ? null : Date.now() + 1000 * input.timeout;
  const wait = { id: shortId(), task_id: task_ids[0] ?? "", task_ids, until };
  if (caller.kind === "person") return wait;
  // A task cannot settle while its own agent waits for it.
  for (const task of input.tasks) await findTask(engine, caller, { ...input, task }, "steer");
  return act(engine, caller, await findProject(engine, caller, input.project, "steer"), async () => wait);
}

/** Returns when one of the tasks has settled, or none is pending. A turn is told of each settlement once. */
export async function awaitFirst(
  engine: Engine,
  caller: Steerer,
  wait: Wait,
  ms: number,
): Promise<FirstSettled> {
  const turnId = caller.kind === "turn" ? caller.turn.id : null;
  const turn = turnId
    ? await engine.db.turn.findUnique({ where: { id: turnId }, select: { toldOf: true } })
    : null;
  // A repeat of this very wait is told again, because its first answer may have been lost.
  const told = new Set(
    turn?.toldOf.filter((entry) => !entry.endsWith(wait.id)).map((entry) => entry.split(" ")[0]),
  );

  const { news, pending } = await waitUntil(engine, {
    topics: wait.task_ids.map(topics.task),
    ms,
    async read() {
      const all = await readSettlements(engine, wait.task_ids);
      return {
        news: all.filter(({ key, settlement }) => isSettled(settlement) && !told.has(key)),
        pending: all
          .filter(({ settlement }) => !isSettled(settlement))
          .map(({ settlement }) => settlement.code),
      };
    },
    isDone: (reading) => reading.news.length > 0 || reading.pending.length === 0,
  });
  if (turnId && news.length) {
    const toldOf = { push: news.map(({ key }) => `${key} ${wait.id}`) };
    await engine.db.turn.update({ where: { id: turnId }, data: { toldOf }, select: { id: true } });
  }
  return { settled: news.map(({ settlement }) => settlement), pending };
}

function readSettlements(engine: Engine, ids: string[]): Promise<{ key: string; settlement: Settlement }[]> {
  const where = { id: { in: ids } };
  return snapshot(engine, async (db) => {
    const summaries = await taskSummaries(engine, where, db);
    const details = await db.task.findMany({
      where: { id: { in: summaries.filter(isSettled).map(({ id }) => id) } },
      select: {
        id: true,
        loosePaths: true,
        raisedItems: { where: { status: "open" }, orderBy: { serial: "asc" } },
        turns: {
          where: { kind: "work" },
          select: { sequence: true, report: true, problem: true },
          orderBy: { sequence: "desc" },
          take: 1,
        },
      },
    });
    return summaries.reverse().map((summary) => {
      const detail = details.find(({ id }) => id === summary.id);
      const turn = detail?.turns[0];
      const settlement = {
        ...summary,
        report: turn?.report ?? null,
        problem: turn?.problem ?? null,
        uncommitted: detail?.loosePaths ?? [],
        raised_items: detail?.raisedItems.map((item) => raisedItemView(item, summary)) ?? [],
      };
      return { key: `${summary.id}:${turn?.sequence ?? 0}`, settlement };
    });
  });
}
