import type { Spend, SpendAnswer } from "@lazy/core/runner/protocol";
import type { Settings } from "@lazy/core/settings/schema";
import { startOfDay } from "@lazy/core/turns/budgets";
import type { Price } from "@lazy/core/turns/prices";
import {
  type Halt,
  haltForSpend,
  hasSpendLimit,
  newGrant,
  roomForSpend,
  type SpendFacts,
} from "@lazy/core/turns/spend-limits";
import { sumDollars } from "@lazy/core/turns/usage";
import { whoCanSteer } from "../kernel/access/scope";
import { leased, staleLease } from "../kernel/access/turn-token";
import type { Change } from "../kernel/change";
import type { Engine } from "../kernel/engine";
import { settingsOf } from "../kernel/settings-of";
import type { Task } from "../kernel/task";
import { noteUse, type Tree, treeOf } from "../lifecycle/allowance";
import { levelsBelow } from "../lifecycle/family";
import { countGrants, lockGrants, setGrant } from "./grants";
import { type TurnRun, underLease } from "./lease";
import { dollarsCounted, pricesOf } from "./ledger";
import { recordTraffic } from "./record-traffic";

/** The history entries by which a person approves a subtask: they create, move, start, continue or accept it, or approve its plan. */
const APPROVALS = ["created", "reparented", "turn_queued", "accepted", "planned"];

const GO_ON: SpendAnswer = { halt: null, must_wait: false, grant: null };

/** The gateway asks before a request to a model, unless it has a grant. With no limit set, nothing is written. */
export async function checkSpend(engine: Engine, { lease, usage, model }: Spend): Promise<SpendAnswer> {
  const run = await engine.db.run.findUnique({
    where: leased(lease),
    select: {
      teamId: true,
      turn: { select: { keyUserId: true, endpointPrice: true } },
      project: { select: { settingsToml: true, configurationToml: true } },
    },
  });
  if (!run?.turn) throw staleLease();
  const { keyUserId, endpointPrice } = run.turn;
  // The key's owner has left, and their endpoint must no longer see the project or steer its agent.
  if (keyUserId && !(await whoCanSteer(engine.db, run.teamId, [keyUserId])).length)
    return { ...GO_ON, halt: { kind: "failed", cause: "key_withdrawn", detail: "" } };

  const settings = settingsOf(engine, run.project);
  if (!hasSpendLimit(settings)) return { ...GO_ON, grant: newGrant([]) };
  const decision = await underLease(engine, lease, async (change, held) => {
    await recordTraffic(change, held, { usage, refused_hosts: [] });
    return decide(change, held, settings, model !== null);
  });
  if (typeof decision !== "string") return { ...GO_ON, halt: decision };
  if (decision !== "grant") return { ...GO_ON, must_wait: decision === "wait" };
  const prices = [...(await pricesOf(engine.db, run.teamId)).values()];
  return { ...GO_ON, grant: newGrant(endpointPrice ? [...prices, endpointPrice as Price] : prices) };
}

async function decide(
  change: Change,
  { run, task }: TurnRun,
  settings: Settings,
  isRequestWaiting: boolean,
): Promise<Halt | "wait" | "ask" | "grant"> {
  const tree = await treeOf(change.tx, task);
  await lockGrants(change, task.projectId);
  // Grants are read first: a turn that ends in between is then counted twice, not missed.
  const held = await countGrants(change, run, tree);
  const facts = await readSpend(change, task, tree, settings);
  const halt = haltForSpend(settings, facts);
  if (isRequestWaiting && halt?.cause === "max_usd_without_human")
    await noteUse(change.tx, { allowanceId: tree.allowanceId, taskId: task.id }, { haltedAt: change.now });
  const decision = halt ?? roomForSpend(settings, facts, held);
  await setGrant(change, run, decision === "grant");
  return decision;
}

/** One limit holds for every task of a project, so the topmost task reaches it first. Reads only what the limits ask for. */
export async function readSpend(
  { tx, now }: Change,
  { projectId }: Task,
  { id, code, allowanceId }: Tree,
  { limits }: Settings,
): Promise<SpendFacts> {
  const subtasks = async () => (await levelsBelow(tx, [id])).flat();
  const drawn = await tx.allowanceUse.aggregate({ where: { allowanceId }, _sum: { usd: true } });
  const unattendedUsd = sumDollars([drawn._sum.usd]);
  const needsApprovals = limits.max_usd_without_human > 0 && unattendedUsd >= limits.max_usd_without_human;
  const history = { some: { actor: "human" as const, kind: { in: APPROVALS } } };
  return {
    root: code,
    unattendedUsd,
    approved: needsApprovals ? await tx.task.count({ where: { id: { in: await subtasks() }, history } }) : 0,
    treeUsd:
      limits.max_task_usd && (await dollarsCounted(tx, { taskId: { in: [id, ...(await subtasks())] } })),
    todayUsd: limits.max_daily_usd && (await dollarsCounted(tx, { projectId, day: startOfDay(now) })),
  };
}
