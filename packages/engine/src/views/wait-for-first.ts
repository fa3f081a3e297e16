import { isCluster } from "@lazy/core/clusters/children";
import { act, type Receipt } from "../kernel/access/act";
import type { Steerer, TurnCaller } from "../kernel/access/caller";
import { findProject, findTasks } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";
import { shortId } from "../kernel/secrets";
import { topics } from "../kernel/topics";
import { waitUntil } from "../kernel/wait-until";
import { markReportedByWait, UNSENT_ARRIVAL } from "../lifecycle/inputs";
import { handoverOf, underLease } from "../runs/lease";
import { type Crashing, readCrashing } from "../runs/read-crashing";
import { readSettlements, type Settlement } from "./read-settlements";

/** One wait of an agent or a builder, which may take many calls. `until` is null for no limit. */
export type Wait = Receipt & { id: string; task_ids: string[]; until: number | null };

/**
 * `arrived` lists the children that someone else has added to a driver's cluster.
 * `crashing` are among the pending. Only the first answer with one has its `problem`, and `hasNews`.
 */
export type FirstSettled = {
  settled: Settlement[];
  pending: string[];
  arrived: string[];
  crashing: Crashing[];
  hasNews: boolean;
};

export async function beginWait(
  engine: Engine,
  caller: Steerer,
  input: { project: string; tasks: string[]; timeout?: number | undefined },
): Promise<Wait> {
  // A task cannot settle while its own agent waits for it, so an agent waits only for what it may steer.
  const tasks = await findTasks(engine, caller, input, caller.kind === "turn" ? "steer" : "read");
  const task_ids = tasks.map(({ id }) => id);
  const until = input.timeout === undefined ? null : Date.now() + 1000 * input.timeout;
  const wait = { id: shortId(), task_id: task_ids[0] ?? "", task_ids, until };
  if (caller.kind === "person") return wait;

  return act(engine, caller, await findProject(engine, caller, input.project, "steer"), async () => wait);
}

/**
 * Returns when one of the tasks has settled, or none is pending. An agent is told of each settlement once, and
 * of a task that keeps crashing. A builder is not, because nothing records what it has been told.
 */
export async function awaitFirst(
  engine: Engine,
  caller: Steerer,
  wait: Wait,
  ms: number,
): Promise<FirstSettled> {
  const agent = caller.kind === "turn" ? caller : null;
  const turn =
    agent && (await engine.db.turn.findUnique({ where: { id: agent.turn.id }, select: { toldOf: true } }));
  // An agent that was cut off may not have acted on what it was told, so each attempt is told again.
  const attempt = String(agent?.lease.attempt);
  // A repeat of the same wait gets the same settlements, because its first answer may have been lost.
  const keysOf = (isThis: boolean) =>
    (turn?.toldOf ?? [])
      .map((entry) => entry.split(" "))
      .filter(([, toldIn, waitId]) => toldIn === attempt && (waitId === wait.id) === isThis)
      .map(([key = ""]) => key);
  const told = new Set(keysOf(false));

  const { news, pending, arrivals, crashing, crashes } = await waitUntil(engine, {
    topics: [...wait.task_ids, ...(agent ? [agent.task.id] : [])].map(topics.task),
    ms,
    async read() {
      const arrivals = agent && isCluster(agent.task) ? await readArrivals(engine, agent, keysOf(true)) : [];
      const { news, pending, troubled } = await readSettlements(engine, caller, wait.task_ids, told);
      const crashing = agent ? await readCrashing(engine.db, troubled) : [];
      return { news, pending, arrivals, crashing, crashes: crashing.filter(({ key }) => !told.has(key)) };
    },
    isDone: ({ news, arrivals, crashes, pending }) =>
      news.length + arrivals.length + crashes.length > 0 || pending.length === 0,
  });
  const keys = [...[...news, ...crashes].map(({ key }) => key), ...arrivals.map(({ id }) => id)];
  if (agent && keys.length) {
    await underLease(engine, agent.lease, async (change, held) => {
      await change.tx.turn.update({
        where: { id: agent.turn.id },
        data: { toldOf: { push: keys.map((key) => `${key} ${attempt} ${wait.id}`) } },
        select: { id: true },
      });
      await markReportedByWait(change, arrivals, handoverOf(held));
    });
  }
  return {
    settled: news.map(({ settlement }) => settlement),
    pending,
    arrived: arrivals.map(({ text }) => text),
    crashing: crashing.map(({ key, crashing }) => ({ ...crashing, ...(told.has(key) && { problem: null }) })),
    hasNews: keys.length > 0,
  };
}

function readArrivals(
  { db }: Engine,
  driver: TurnCaller,
  toldInThisWait: string[],
): Promise<{ id: string; text: string }[]> {
  return db.turnInput.findMany({
    where: {
      taskId: driver.task.id,
      OR: [UNSENT_ARRIVAL, { id: { in: toldInThisWait } }],
    },
    select: { id: true, text: true },
    orderBy: { serial: "asc" },
  });
}
