import { startOfDay } from "@lazy/core/turns/budgets";
import { explainNoPrice, type Price, type Prices, priceOf } from "@lazy/core/turns/prices";
import {
  addUsage,
  type Counts,
  costAt,
  countedCost,
  type ModelUsage,
  type PricedUsage,
  sumCounts,
  sumDollars,
  totalUsage,
} from "@lazy/core/turns/usage";
import type { Prisma, Project, Spend, Transaction, Turn } from "@lazy/db/client";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { lockTask } from "../kernel/locks";
import { signalTask } from "../kernel/topics";
import { transact } from "../kernel/transact";
import { chargeDollars } from "../lifecycle/allowance";
import { addNotice } from "../lifecycle/transcript";
import type { TurnRun } from "./lease";

export async function pricesOf(db: Transaction, teamId: string): Promise<Prices> {
  const rows = await db.price.findMany({ where: { teamId }, orderBy: { model: "asc" } });
  return new Map(
    rows.map(({ model, input, output, cacheRead, cacheWrite }) => [
      model,
      { input, output, cache_read: cacheRead, cache_write: cacheWrite },
    ]),
  );
}

export function usageOf({
  model,
  counts,
  costUsd,
}: Pick<Spend, "model" | "counts" | "costUsd">): PricedUsage {
  return { model, ...(counts as Counts), cost_usd: costUsd };
}

/** Adds to today's rows at today's prices. What has been priced is never priced again. Needs the task's lock. */
export async function bookUsage(
  change: Change,
  { run, task, turn }: TurnRun,
  more: ModelUsage[],
): Promise<void> {
  const { tx, now } = change;
  const day = startOfDay(now);
  const prices = await pricesOf(tx, run.teamId);
  let rows = await tx.spend.findMany({ where: { turnId: turn.id } });
  const counted: number[] = [];
  for (const { model, ...added } of more) {
    const turnId_day_model = { turnId: turn.id, day, model };
    const before = rows.find((row) => row.model === model && row.day.getTime() === day.getTime());
    const counts = sumCounts(before ? [before.counts as Counts, added] : [added]);
    const price = priceOf(model, prices, turn.endpointPrice as Price | null);
    if (!price && !before) await addNotice(change, turn, explainNoPrice([model]), "warning");
    counted.push(countedCost(price, added));
    const priced = before?.costUsd ?? null;
    const costUsd = priced === null ? costAt(price, counts) : sumDollars([priced, costAt(price, added)]);
    const after = await tx.spend.upsert({
      where: { turnId_day_model },
      create: { ...turnId_day_model, projectId: task.projectId, taskId: task.id, counts, costUsd },
      update: { counts, costUsd },
    });
    rows = [...rows.filter((row) => row !== before), after];
  }
  await chargeDollars(change, task, sumDollars(counted));
  await storeTurnTotals(tx, { ...turn, spend: rows }, more);
}

/** Copies a project's spend before the project is deleted, so that it still counts for the team. */
export async function keepSpendOf(tx: Transaction, { id, teamId, slug }: Project): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "DeletedSpend" ("teamId", project, day, model, "ownerName", "ownerEmail", "keyOf", counts, "costUsd")
    SELECT ${teamId}::uuid, ${slug}, day, spend.model, "ownerName", "ownerEmail", "keyOf", counts, "costUsd"
    FROM "Spend" spend JOIN "Turn" turn ON turn.id = spend."turnId" WHERE spend."projectId" = ${id}::uuid`;
}

/** What these rows count as against the spend limits. */
export async function dollarsCounted(db: Transaction, where: Prisma.SpendWhereInput): Promise<number> {
  const priced = await db.spend.aggregate({ where, _sum: { costUsd: true } });
  const unpriced = await db.spend.findMany({ where: { ...where, costUsd: null }, select: { counts: true } });
  return sumDollars([
    priced._sum.costUsd,
    ...unpriced.map(({ counts }) => countedCost(null, counts as Counts)),
  ]);
}

/** What the whole install has spent on this day, counted in the same way. */
export async function dollarsOfInstall(db: Transaction, day: Date): Promise<number> {
  const deleted = await db.deletedSpend.findMany({ where: { day } });
  const costs = deleted.map(({ costUsd, counts }) => costUsd ?? countedCost(null, counts as Counts));
  return sumDollars([await dollarsCounted(db, { day }), ...costs]);
}

/** Gives a cost to what the team has used of models that had no price at the time. */
export async function priceThePast(engine: Engine, teamId: string): Promise<void> {
  const prices = await pricesOf(engine.db, teamId);
  for (const { id, model, counts } of await engine.db.deletedSpend.findMany({
    where: { teamId, costUsd: null },
  })) {
    const costUsd = costAt(priceOf(model, prices), counts as Counts);
    if (costUsd !== null) await engine.db.deletedSpend.updateMany({ where: { id }, data: { costUsd } });
  }
  const unpriced = await engine.db.spend.findMany({
    where: { costUsd: null, turn: { task: { project: { teamId } } } },
    select: { turnId: true, day: true, model: true, taskId: true },
  });
  for (const { taskId, ...turnId_day_model } of unpriced) {
    const price = priceOf(turnId_day_model.model, prices);
    if (!price) continue;
    await transact(engine, async (change) => {
      const { tx } = change;
      signalTask(change, await lockTask(change, taskId));
      const where = { turnId_day_model };
      const { counts, costUsd } = await tx.spend.findUniqueOrThrow({ where });
      if (costUsd !== null) return;
      await tx.spend.update({ where, data: { costUsd: costAt(price, counts as Counts) } });
      const select = { id: true, usage: true, spend: true };
      const turn = await tx.turn.findUniqueOrThrow({ where: { id: turnId_day_model.turnId }, select });
      await storeTurnTotals(tx, turn, []);
    });
  }
}

/** A release may list a model that was used while it had no price. */
export async function priceNewlyListed(engine: Engine): Promise<void> {
  const unpriced = await engine.db.$queryRaw<{ teamId: string; model: string }[]>`
    SELECT "teamId", model FROM "Spend" JOIN "Project" ON "Project".id = "projectId" WHERE "costUsd" IS NULL
    UNION SELECT "teamId", model FROM "DeletedSpend" WHERE "costUsd" IS NULL`;
  const teamIds = unpriced.filter(({ model }) => priceOf(model)).map(({ teamId }) => teamId);
  for (const teamId of new Set(teamIds)) await priceThePast(engine, teamId);
}

/** Task lists read these totals from the turn's row. Its models stay in the order of their first use. */
async function storeTurnTotals(
  tx: Transaction,
  turn: Pick<Turn, "id" | "usage"> & { spend: Spend[] },
  newest: ModelUsage[],
): Promise<void> {
  const usage = addUsage(turn.usage as ModelUsage[], newest).map((row) => {
    const booked = turn.spend.filter(({ model }) => model === row.model).map(usageOf);
    return { ...row, cost_usd: totalUsage(booked).cost_usd };
  });
  await tx.turn.update({ where: { id: turn.id }, data: { usage }, select: { id: true } });
}
