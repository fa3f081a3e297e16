import { join } from "node:path";
import type { Accept, Check, Task, Turn } from "@lazy/db/client";
import type { Ledger } from "../ledger";
import type { Rig } from "../rig/rig";
import type { Witnessed } from "../rig/witness";
import type { Projects } from "../stories/projects";

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

export type TaskRecord = Evidence["tasks"][number];

/** How many things a check looked at, and what was wrong. */
export type Finding = { checked: number; violations: string[] };

/** Each task with its history, its repository and its project's origin. */
export async function gatherEvidence(rig: Rig, projects: Projects, live: Ledger) {
  const { sql } = rig;
  // Copied first, or a webhook that is answered after the tables are read would count as lost.
  const ledger = { ...live, deliveries: new Set(live.deliveries) };
  const rows = await sql<Task & { slug: keyof Projects; branch: string | null; head: string | null }>(
    `SELECT t.*, p.slug, b.name AS branch, b.head FROM "Task" t JOIN "Project" p ON p.id = t."projectId"
     LEFT JOIN "Branch" b ON b."taskId" = t.id ORDER BY t."createdAt"`,
  );
  const turns = await sql<Turn>(`SELECT * FROM "Turn" ORDER BY sequence`);
  const accepts = await sql<Accept>(`SELECT * FROM "Accept"`);
  const checks = await sql<Check>(`SELECT * FROM "Check"`);
  const log = await sql<Witnessed>("SELECT * FROM witness.log WHERE value IS NOT NULL ORDER BY id");
  const deliveries = await sql<{ id: string; outcome: string | null }>(`SELECT id, outcome FROM "Delivery"`);
  const tasks = rows.map((task) => ({
    ...task,
    project: projects[task.slug],
    repo: join(rig.disks.repos, `${task.projectId}.git`),
    turns: turns.filter(({ taskId }) => taskId === task.id),
    accepts: accepts.filter(({ taskId }) => taskId === task.id),
    checks: checks
      .filter(({ taskId }) => taskId === task.id)
      .map((check) => ({ ...check, log: log.filter(({ subject }) => subject === check.id) })),
    log: log.filter((entry) => entry.task === task.id),
  }));
  return { tasks, deliveries, ledger, leaseMs: rig.leaseMs };
}
