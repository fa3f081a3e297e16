import { isCluster, roundsLeft } from "@lazy/core/clusters/children";
import { isSettled } from "@lazy/core/tasks/statuses";
import type { RaisedItemView, ReviewView, TaskSummary } from "@lazy/core/tasks/views";
import { byCaller } from "../access/by";
import type { Steerer, TurnCaller } from "../access/caller";
import { findProject, findTask } from "../access/scope";
import { act, type Receipt } from "../act";
import { standsReverted } from "../clusters/as-child";
import type { Engine } from "../engine";
import { raisedItemView } from "../notes/raised-item-views";
import { readConsistently } from "../read-consistently";
import { reviewGate } from "../review/review-views";
import { shortId } from "../secrets";
import { readSettings } from "../settings/settings-of";
import { topics } from "../topics";
import { UNREAD_ARRIVAL } from "../turns/rest-task";
import { waitUntil } from "../wait-until";
import { taskSummaries } from "./task-summaries";
import { findTaskIds } from "./wait-for-tasks";

/** One wait of an agent or a builder, which may take many calls. `until` is null for no limit. */
export type Wait = Receipt & { id: string; task_ids: string[]; until: number | null };

/** All that whoever steers a task needs in order to decide what comes next, and no diff. */
export type Settlement = Pick<
  TaskSummary,
  "id" | "code" | "goal" | "status" | "ending" | "final" | "stopped" | "diff_stat" | "spent_budget"
> & {
  report: string | null;
  problem: string | null;
  uncommitted: string[];
  raised_items: RaisedItemView[];
  /** Of its latest review, which `review` has whole. */
  verdict: ReviewView["verdict"];
  review: ReviewView | null;
  /** Why its reviews, or a person's revert, speak against an accept. */
  held_by: string[];
  /** How often its driver may still send it back; null with no limit. */
  rounds_left: number | null;
};

/** `arrived` tells a driver of children that someone else has added. */
export type FirstSettled = { settled: Settlement[]; pending: string[]; arrived: string[] };

const REVERTED = "A person reverted this very work. Do not accept it as it is: have it mended, or defer it.";

export async function beginWait(
  engine: Engine,
  caller: Steerer,
  input: { project: string; tasks: string[]; timeout?: number | undefined },
): Promise<Wait> {
  const task_ids = await findTaskIds(engine, caller, input);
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
  const agent = caller.kind === "turn" ? caller : null;
  const turn =
    agent && (await engine.db.turn.findUnique({ where: { id: agent.turn.id }, select: { toldOf: true } }));
  // A repeat of this very wait is told again, because its first answer may have been lost.
  const keysOf = (isThis: boolean) =>
    (turn?.toldOf ?? [])
      .filter((entry) => entry.endsWith(wait.id) === isThis)
      .map((entry) => entry.split(" ")[0] ?? "");
  const told = new Set(keysOf(false));

  const { news, pending, arrivals } = await waitUntil(engine, {
    topics: [...wait.task_ids, ...(agent ? [agent.task.id] : [])].map(topics.task),
    ms,
    async read() {
      const arrivals = agent && isCluster(agent.task) ? await readArrivals(engine, agent, keysOf(true)) : [];
      return { arrivals, ...(await readSettlements(engine, caller, wait.task_ids, told)) };
    },
    isDone: (reading) => reading.news.length + reading.arrivals.length > 0 || reading.pending.length === 0,
  });
  const keys = [...news.map(({ key }) => key), ...arrivals.map(({ id }) => id)];
  if (agent && keys.length) {
    await engine.db.$transaction([
      engine.db.turn.update({
        where: { id: agent.turn.id },
        data: { toldOf: { push: keys.map((key) => `${key} ${wait.id}`) } },
        select: { id: true },
      }),
      engine.db.note.updateMany({
        where: {
          id: { in: arrivals.map(({ id }) => id) },
          task: { turns: { some: { id: agent.turn.id, endedAt: null } } },
        },
        data: { sent: true, deliveredInTurn: agent.turn.sequence },
      }),
    ]);
  }
  return {
    settled: news.map(({ settlement }) => settlement),
    pending,
    arrived: arrivals.map(({ text }) => text),
  };
}

function readArrivals(
  { db }: Engine,
  driver: TurnCaller,
  toldInThisWait: string[],
): Promise<{ id: string; text: string }[]> {
  return db.note.findMany({
    where: {
      taskId: driver.task.id,
      OR: [{ ...UNREAD_ARRIVAL, sent: false }, { id: { in: toldInThisWait } }],
    },
    select: { id: true, text: true },
    orderBy: { serial: "asc" },
  });
}

function readSettlements(engine: Engine, caller: Steerer, ids: string[], told: Set<string>) {
  return readConsistently(engine, async (db) => {
    const summaries = (await taskSummaries(engine, { id: { in: ids } }, db)).reverse();
    const news: { key: string; settlement: Settlement }[] = [];
    for (const {
      id,
      code,
      goal,
      status,
      ending,
      final,
      stopped,
      diff_stat,
      spent_budget,
    } of summaries.filter(isSettled)) {
      const turns = await db.turn.count({ where: { taskId: id, kind: { in: ["work", "review"] } } });
      const isReverted = await standsReverted(db, id);
      const key = `${id}:${turns}${isReverted ? ":reverted" : ""}`;
      if (told.has(key)) continue;
      const task = await db.task.findUniqueOrThrow({
        where: { id },
        include: {
          raisedItems: { where: { status: "open" }, orderBy: { serial: "asc" } },
          turns: {
            where: { kind: "work" },
            select: { report: true, problem: true },
            orderBy: { sequence: "desc" },
            take: 1,
          },
        },
      });
      const settings = await readSettings({ env: engine.env, tx: db }, task);
      const { reviews, holds } = await reviewGate(db, task, settings, byCaller(caller).actor);
      const review = reviews.at(-1) ?? null;
      const settlement = {
        id,
        code,
        goal,
        status,
        ending,
        final,
        stopped,
        diff_stat,
        spent_budget,
        report: task.turns[0]?.report ?? null,
        problem: task.turns[0]?.problem ?? null,
        uncommitted: task.loosePaths,
        raised_items: task.raisedItems.map((item) => raisedItemView(item, task)),
        review,
        verdict: review?.verdict ?? null,
        held_by: [...(isReverted ? [REVERTED] : []), ...holds.map(({ fault }) => fault)],
        rounds_left: roundsLeft(settings, task.fixRounds),
      };
      news.push({ key, settlement });
    }
    return { news, pending: summaries.filter((summary) => !isSettled(summary)).map(({ code }) => code) };
  });
}
