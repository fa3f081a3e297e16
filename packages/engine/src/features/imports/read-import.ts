import { LazyError } from "@lazy/core/errors";
import { readSource } from "@lazy/core/imports/read-text";
import type { Row, Source } from "@lazy/core/imports/rows";
import { lookAlikes, type Planned, planRows } from "@lazy/core/imports/twins";
import { LIMITS } from "@lazy/core/limits";
import { FINISHED_STATUSES } from "@lazy/core/tasks/statuses";
import { lineInput, referenceInput } from "@lazy/core/text/inputs";
import type { Transaction } from "@lazy/db/client";
import { z } from "zod";
import { type ProjectScope, projectInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { sha256 } from "../../kernel/secrets";
import { readLabelled } from "../issues/read-labelled";
import { goalInput } from "../tasks/create-task";
import { parentInput } from "../tasks/find-place";

export const importInput = projectInput.extend({
  text: z.string().optional().describe("A Markdown list, a CSV or tab-separated rows."),
  file_name: lineInput(LIMITS.addressChars).optional().describe("What messages call the text."),
  issues: lineInput(LIMITS.fileNameBytes)
    .optional()
    .describe("Or a label: the forge's open issues that have it."),
  column: lineInput(LIMITS.goalChars)
    .optional()
    .describe("The column of the goals: its name, or its place from 1."),
  header: z.boolean().optional().describe("False if a table's first row is a task too."),
  skip: z.array(z.int()).max(LIMITS.importRows).default([]).describe("The numbers of rows to leave out."),
  again: z
    .array(referenceInput)
    .max(LIMITS.importRows)
    .default([])
    .describe("The codes of earlier tasks whose rows are to be imported anyway."),
  parent: parentInput.optional(),
  cluster: goalInput.optional().describe("The goal of one new cluster, to put the tasks in."),
});

export type ImportInput = z.infer<typeof importInput>;

export type ReadImport = Omit<Source, "rows"> & { rows: (Row & { id: string })[] };

export const ID_CHARS = 16;

/** Reads the rows from the text or from the forge. */
export async function readImport(
  engine: Engine,
  scope: ProjectScope,
  input: ImportInput,
): Promise<ReadImport> {
  const source = await sourceOf(engine, scope, input);
  const missing = input.skip.find((number) => !source.rows.some((row) => row.number === number));
  if (missing !== undefined)
    throw new LazyError("invalid", `There is no row ${missing} to leave out. The preview has their numbers.`);
  const idOf = ({ goal, prompt }: Row) => sha256(JSON.stringify([goal, prompt])).slice(0, ID_CHARS);
  return { ...source, rows: source.rows.map((row) => ({ ...row, id: idOf(row) })) };
}

async function sourceOf(engine: Engine, scope: ProjectScope, input: ImportInput): Promise<Source> {
  const { text, issues, file_name = "The text" } = input;
  if (issues !== undefined && text === undefined) return readLabelled(engine, scope, issues);
  if (issues !== undefined || text === undefined)
    throw new LazyError("invalid", "Give either the text of a list, or the label of the issues.");
  const source = readSource(file_name, text, input);
  const link = await engine.db.forgeLink.findUnique({ where: { projectId: scope.project.id } });
  return link ? { ...source, rows: source.rows.map((row) => withOwnIssue(row, link.webUrl)) } : source;
}

/** A row of the forge's own export is the issue that its address names. */
function withOwnIssue(row: Row, repositoryUrl: string): Row {
  const [, repository, number] = /^(.+?)(?:\/-)?\/issues\/(\d+)$/.exec(row.ref ?? "") ?? [];
  const isOwn = repository?.toLowerCase() === repositoryUrl.toLowerCase();
  return isOwn ? { ...row, issue: { number: Number(number), url: row.ref } } : row;
}

/** Says of each row whether it makes a task. That holds only while the project is locked. */
export async function planImport(
  db: Transaction,
  projectId: string,
  { rows }: ReadImport,
  { again, skip }: ImportInput,
): Promise<Planned[]> {
  const tasks = await db.task.findMany({
    where: {
      projectId,
      OR: [
        { importedDigest: { not: null } },
        { issue: { not: null } },
        { status: { notIn: FINISHED_STATUSES }, type: { not: "cluster" }, scheduleId: null },
      ],
    },
    select: {
      id: true,
      code: true,
      goal: true,
      status: true,
      issue: true,
      importedRef: true,
      importedGoal: true,
      importedDigest: true,
    },
    orderBy: { createdAt: "desc" },
  });
  // Prompts can be long, so only those that are compared are read.
  const texts = await db.task.findMany({
    where: { projectId, id: { in: lookAlikes(rows, tasks).map(({ id }) => id) } },
    select: { id: true, prompt: true },
  });
  const prompts = new Map(texts.map(({ id, prompt }) => [id, prompt]));
  const candidates = tasks.map((task) => ({ ...task, prompt: prompts.get(task.id) }));
  const leftOut = new Set(skip);
  return planRows(rows, candidates, again).map((row) => (leftOut.has(row.number) ? leaveOut(row) : row));
}

export function leaveOut(row: Planned): Planned {
  return { ...row, skip: row.skip ?? { reason: "left_out", message: "You left it out." } };
}
