import type { Spend, SpendAnswer } from "@lazy/core/runner/protocol";
import type { Settings } from "@lazy/core/settings/schema";
import { startOfDay } from "@lazy/core/turns/budgets";
import { priceOf } from "@lazy/core/turns/prices";
import { haltForSpend, hasSpendLimit, type SpendFacts } from "@lazy/core/turns/spend-limits";
import { sumDollars } from "@lazy/core/turns/usage";
import type { Prisma, Task, Transaction } from "@lazy/db/client";
import { whoCanSteer } from "../access/scope";
import type { Engine } from "../engine";
import { leased, staleLease, underLease } from "../runs/lease";
import { recordTraffic } from "../runs/record-traffic";
import { settingsOf } from "../settings/settings-of";
import { ancestorsOf, levelsBelow } from "../tasks/family";
import type { Change } from "../transact";
import { pricesOf } from "./ledger";

/** The gateway asks before each request to a model. With no limit set, this costs one read. */
export async function checkSpend(engine: Engine, input: Spend): Promise<SpendAnswer> {
  const { lease, usage, model } = input;
  const run = await engine.db.run.findUnique({
    where: leased(lease),
    select: {
      teamId: true,
      turn: { select: { keyUserId: true } },
      project: { select: { settingsToml: true, configurationToml: true } },
    },
  });
  if (!run?.turn) throw staleLease();
  const { keyUserId } = run.turn;
  // Their endpoint would go on seeing the project, and steering its agent.
  if (keyUserId && !(await whoCanSteer(engine.db, run.teamId, [keyUserId])).length)
    return { halt: { kind: "failed", cause: "key_withdrawn", detail: "" }, is_limited: false };

  const settings: Settings = settingsOf(engine, run.project);
  if (!hasSpendLimit(settings)) return { halt: null, is_limited: false };
  return underLease(engine, lease, async (change, held) => {
    await recordTraffic(change, held, input);
    if (model === null) return { halt: null, is_limited: true };
    const prices = await pricesOf(change.tx, run.teamId);
    const models = new Set([model, ...usage.map((row) => row.model)]);
    const unpricedModels = [...models].filter((name) => !priceOf(name, prices));
    const halt = haltForSpend(settings, { ...(await spentAround(change, held.task)), unpricedModels });
    return { halt, is_limited: true };
  });
}

export async function dollarsSpent(db: Transaction, where: Prisma.SpendWhereInput): Promise<number> {
  return sumDollars([(await db.spend.aggregate({ where, _sum: { costUsd: true } }))._sum.costUsd]);
}

/** One limit holds for every task of a project, so the topmost task reaches it first. */
export async function spentAround(
  { tx, now }: Change,
  task: Task,
): Promise<Omit<SpendFacts, "unpricedModels">> {
  const root = (await ancestorsOf(tx, task)).at(-1) ?? task;
  const family = [root.id, ...(await levelsBelow(tx, [root.id])).flat()];
  return {
    root: { code: root.code, usd: await dollarsSpent(tx, { taskId: { in: family } }) },
    todayUsd: await dollarsSpent(tx, { projectId: task.projectId, day: startOfDay(now) }),
  };
}
