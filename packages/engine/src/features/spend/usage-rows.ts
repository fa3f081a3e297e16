import { isForOneProject } from "@lazy/core/access/tokens";
import { LIMITS } from "@lazy/core/limits";
import { whole } from "@lazy/core/settings/values";
import { referenceInput } from "@lazy/core/text/inputs";
import { startOfDay } from "@lazy/core/turns/budgets";
import type { PricedUsage } from "@lazy/core/turns/usage";
import type { DeletedSpend } from "@lazy/db/client";
import { stringify } from "csv-stringify/sync";
import type { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findProject, findVisibleTeam, type ProjectScope, teamInput } from "../../kernel/access/scope";
import { visibleProjects } from "../../kernel/access/visible";
import type { Engine } from "../../kernel/engine";
import { usageOf } from "../../runs/ledger";

export const DAY_MS = 86_400_000;

export const usageInput = teamInput.extend({
  /** One project's name within the team. With none, all of them. */
  slug: referenceInput.optional(),
  /** Today, and the days before it. */
  days: whole(1, LIMITS.usageDays).default(30),
});

export type UsageInput = z.infer<typeof usageInput>;

/**
 * What one turn used of one model on one day. `person` is the turn's owner.
 * A deleted project's rows have no task or turn.
 */
export type UsageRow = PricedUsage &
  Record<"day" | "project" | "task" | "goal" | "person" | "email" | "key_of", string> & {
    turn: number | null;
  };

function usedBy(row: Omit<DeletedSpend, "id" | "teamId" | "project">) {
  return {
    ...usageOf(row),
    day: row.day.toISOString().slice(0, 10),
    person: row.ownerName,
    email: row.ownerEmail,
    key_of: row.keyOf ?? "",
  };
}

export async function readUsage(
  engine: Engine,
  caller: Person,
  input: UsageInput,
): Promise<{ projects: ProjectScope[]; since: Date; rows: UsageRow[] }> {
  const { team } = await findVisibleTeam(engine, caller, input.team);
  const projects = input.slug
    ? [await findProject(engine, caller, `${team.slug}/${input.slug}`, "read")]
    : await visibleProjects(engine, caller, { team: team.slug });
  const slugs = new Map(projects.map(({ project }) => [project.id, project.slug]));
  const since = new Date(startOfDay(engine.now()).getTime() - (input.days - 1) * DAY_MS);
  const task = { select: { code: true, goal: true } };
  const spend = await engine.db.spend.findMany({
    where: { projectId: { in: [...slugs.keys()] }, day: { gte: since } },
    include: { turn: { select: { sequence: true, ownerName: true, ownerEmail: true, keyOf: true, task } } },
    orderBy: [{ day: "asc" }, { turn: { queuedAt: "asc" } }, { model: "asc" }],
  });
  const deleted =
    input.slug || isForOneProject(caller.limits)
      ? []
      : await engine.db.deletedSpend.findMany({
          where: { teamId: team.id, day: { gte: since } },
          orderBy: { id: "asc" },
        });
  const rows = [
    ...deleted.map((row) => ({
      ...usedBy(row),
      project: row.project,
      task: "",
      goal: `The deleted project ${row.project}`,
      turn: null,
    })),
    ...spend.map(({ turn, ...row }) => ({
      ...usedBy({ ...row, ...turn }),
      project: slugs.get(row.projectId) ?? "",
      task: turn.task.code,
      goal: turn.task.goal,
      turn: turn.sequence,
    })),
  ].sort((one, other) => one.day.localeCompare(other.day));
  return { projects, since, rows };
}

const COLUMNS: (keyof UsageRow)[] = [
  ...(["day", "project", "task", "goal", "turn", "person", "email", "key_of", "model", "requests"] as const),
  ...(["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd"] as const),
];

/** A cell that a spreadsheet would run as a formula gets an apostrophe before it. */
export async function usageCsv(engine: Engine, caller: Person, input: UsageInput): Promise<string> {
  const { rows } = await readUsage(engine, caller, input);
  // Quoted throughout, since a spreadsheet that splits at semicolons would begin a cell in the middle of a goal.
  const safe = {
    escape_formulas: true,
    quoted_string: true,
    bom: true,
    record_delimiter: "windows",
  } as const;
  return stringify(rows, { header: true, columns: COLUMNS, ...safe });
}
