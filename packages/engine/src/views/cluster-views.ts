import { clusterProgress, isDeferred, isSendBack, roundsLeft } from "@lazy/core/clusters/children";
import { isFailing } from "@lazy/core/evidence/checks";
import type { ClusterProgress, Ending, TaskSummary, TurnKind } from "@lazy/core/tasks/views";
import { clip, oneLine } from "@lazy/core/text/harmless";
import { type PricedUsage, totalUsage, type Usage } from "@lazy/core/turns/usage";
import type { z } from "zod";
import { byAgent } from "../kernel/access/by";
import type { Person } from "../kernel/access/caller";
import { findProject, findTask, type projectInput, type taskInput } from "../kernel/access/scope";
import type { Engine } from "../kernel/engine";
import { readConsistently } from "../kernel/read-consistently";
import { settingsOf } from "../kernel/settings-of";
import { budgetOf } from "../lifecycle/budget";
import { taskSummaries } from "./task-summaries";
import { type TimelineCheck, timelineChecks } from "./timeline-checks";

export type ClusterSummary = TaskSummary & { cluster_progress: ClusterProgress; children: TaskSummary[] };

/** One task's row in a cluster's timeline. */
export type Lane = TaskSummary & {
  turns: {
    sequence: number;
    kind: TurnKind;
    ending: Ending | null;
    queued_at: string;
    started_at: string | null;
    ended_at: string | null;
  }[];
  /** The task's commits in the cluster's branch, oldest first, each with when it landed. */
  accepts: { commit: string; at: string }[];
  deferred: boolean;
  rounds_used: number;
  rounds_left: number | null;
  /** The driver's latest entry in the task's journal. */
  drivers_verdict: string | null;
  /** How its agent's last report begins, if its check contradicts that agent's final. */
  claim: string | null;
  usage: Usage;
};

/** Newest first, each with its children oldest first. */
export async function listClusters(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof projectInput>,
): Promise<ClusterSummary[]> {
  const { project } = await findProject(engine, caller, input.project, "read");
  const where = { projectId: project.id, type: "cluster" };
  const leaving = await engine.db.task.findMany({
    where: { ...where, leftUnfinished: { isEmpty: false } },
    select: { id: true, leftUnfinished: true },
  });
  const leftBy = new Map(leaving.map(({ id, leftUnfinished }) => [id, leftUnfinished]));
  const [clusters, all] = await Promise.all([
    taskSummaries(engine, where),
    taskSummaries(engine, { OR: [{ parent: where }, { id: { in: [...leftBy.values()].flat() } }] }),
  ]);
  return clusters.map((cluster) => {
    const left = new Set(leftBy.get(cluster.id));
    const members = all.filter(({ id, parent }) => parent === cluster.code || left.has(id)).reverse();
    const children = members.filter(({ parent }) => parent === cluster.code);
    return { ...cluster, children, cluster_progress: clusterProgress(cluster.code, members) };
  });
}

/**
 * The driver's lane, then its children's, oldest first, including those that it left unfinished.
 * `usage` is their total.
 */
export async function showCluster(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<{ lanes: Lane[]; checks: TimelineCheck[]; usage: Usage }> {
  const { project, task: cluster } = await findTask(engine, caller, input, "read");
  const settings = settingsOf(engine, project);
  const where = { OR: [{ id: { in: [cluster.id, ...cluster.leftUnfinished] } }, { parentId: cluster.id }] };
  const { summaries, rows } = await readConsistently(engine, async (db) => ({
    summaries: await taskSummaries(engine, where, db),
    rows: await db.task.findMany({
      where,
      select: {
        id: true,
        budget: true,
        turns: {
          select: {
            sequence: true,
            kind: true,
            cause: true,
            actor: true,
            ending: true,
            queuedAt: true,
            startedAt: true,
            endedAt: true,
            usage: true,
          },
          orderBy: { sequence: "asc" },
        },
        accepts: {
          where: { state: "landed", target: cluster.branch?.name ?? "" },
          select: { commit: true, createdAt: true },
          orderBy: { createdAt: "asc" },
        },
        history: { where: { kind: "accepted" }, select: { at: true }, orderBy: { id: "asc" } },
        journal: {
          where: { author: byAgent(cluster.code, null).author },
          select: { text: true },
          orderBy: { id: "desc" },
          take: 1,
        },
      },
    }),
  }));
  const claims = await claimsOf(engine, summaries);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const used = (some: typeof rows) =>
    totalUsage(some.flatMap(({ turns }) => turns.flatMap(({ usage }) => usage as PricedUsage[])));
  const ordered = summaries
    .reverse()
    .sort((one, other) => Number(other.id === cluster.id) - Number(one.id === cluster.id));
  const lanes = ordered.flatMap((summary): Lane[] => {
    const row = byId.get(summary.id);
    if (!row) return [];
    const lane = {
      ...summary,
      turns: row.turns.map(({ sequence, kind, ending, queuedAt, startedAt, endedAt }) => ({
        sequence,
        kind,
        ending,
        queued_at: queuedAt.toISOString(),
        started_at: startedAt?.toISOString() ?? null,
        ended_at: endedAt?.toISOString() ?? null,
      })),
      accepts: row.accepts.map(({ commit, createdAt }) => ({
        commit: commit ?? "",
        at: (row.history.find((landed) => landed.at >= createdAt)?.at ?? createdAt).toISOString(),
      })),
      deferred: isDeferred(summary, cluster.code),
      rounds_used: row.turns
        .filter(({ kind }) => kind === "work")
        .filter((turn, at, work) => isSendBack(turn, work[at - 1]?.ending ?? null)).length,
      rounds_left: roundsLeft(settings, budgetOf(row).fixRounds),
      drivers_verdict: row.journal[0]?.text ?? null,
      claim: claims.get(row.id) ?? null,
      usage: used([row]),
    };
    return [lane];
  });
  return { lanes, checks: await timelineChecks(engine, cluster), usage: used(rows) };
}

const CLAIM_CHARS = 199;

async function claimsOf({ db }: Engine, tasks: TaskSummary[]): Promise<Map<string, string>> {
  const ids = tasks.filter(({ final, check }) => final && isFailing(check)).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const turns = await db.turn.findMany({
    where: { taskId: { in: ids }, ending: "final" },
    select: { taskId: true, report: true },
    orderBy: { sequence: "asc" },
  });
  return new Map(turns.map(({ taskId, report }) => [taskId, clip(oneLine(report ?? ""), CLAIM_CHARS)]));
}
