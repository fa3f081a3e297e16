import { LazyError } from "@lazy/core/errors";
import { hasOutsideGoal } from "@lazy/core/imports/outside-goal";
import type { Planned } from "@lazy/core/imports/twins";
import type { ImportResult } from "@lazy/core/imports/views";
import { LIMITS } from "@lazy/core/limits";
import { importedClusterPrompt } from "@lazy/core/prompts/import-prompts";
import { referenceInput } from "@lazy/core/text/inputs";
import { plural } from "@lazy/core/text/plural";
import { z } from "zod";
import { act, type Receipt } from "../../kernel/access/act";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { projectUrl, taskUrl } from "../../kernel/places";
import { readTask } from "../../kernel/task";
import { addTasks } from "../tasks/add-tasks";
import { addTask } from "../tasks/create-task";
import { findPlace } from "../tasks/find-place";
import { ID_CHARS, importInput, leaveOut, planImport, type ReadImport, readImport } from "./read-import";

export const importTasksInput = importInput.extend({
  rows: z
    .array(referenceInput)
    .max(LIMITS.importRows)
    .optional()
    .describe("The ids of previewed rows. Only they are created, and nothing is if one has changed."),
});

/** Creates a backlog task for each row that has none, all or nothing. */
export async function importTasks(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof importTasksInput>,
): Promise<Receipt & { result: ImportResult }> {
  const scope = await findProject(engine, caller, input.project, "steer");
  const projectId = scope.project.id;
  const place = await findPlace(engine, caller, scope, input.parent);
  const source = await readImport(engine, scope, input);
  const previewed = input.rows && new Set(input.rows);
  if (previewed) assertUnchanged(source, previewed);

  return act(engine, caller, scope, async (change, by) => {
    const planned = await planImport(change.tx, projectId, source, input);
    const rows = planned.map((row) => (previewed && !previewed.has(row.id) ? leaveOut(row) : row));
    const fresh = rows.filter(({ skip }) => !skip);
    const fields = fresh.map(taskOf);
    const prompt = importedClusterPrompt(fields.some(hasOutsideGoal));
    const cluster =
      input.cluster && fresh.length
        ? await addTask(change, by, { projectId, ...place, goal: input.cluster, prompt, type: "cluster" })
        : null;
    const under = cluster ? { parentId: cluster.id, target: null } : place;
    const codes = await addTasks(change, by, { projectId, ...under }, fields);
    const parent = under.parentId && (await readTask(change.tx, under.parentId));
    const result = {
      created: fresh.map(({ number, goal }, at) => ({ number, code: codes[at] ?? "", goal })),
      skipped: rows.flatMap(({ number, goal, skip, earlier }) =>
        skip ? { number, goal, ...skip, task: earlier?.code ?? null } : [],
      ),
      notes: [
        ...source.notes,
        ...rows.flatMap(({ number, notes }) => notes.map((note) => `Row ${number}: ${note}`)),
      ],
      cluster: cluster?.code ?? null,
      url: parent ? taskUrl(engine, scope, parent.code) : projectUrl(engine, scope),
    };
    return { task_id: under.parentId ?? "", result };
  });
}

function assertUnchanged({ rows }: ReadImport, previewed: Set<string>): void {
  const odd = [...previewed].find(({ length }) => length !== ID_CHARS);
  if (odd !== undefined)
    throw new LazyError(
      "invalid",
      `"${odd}" is not the id of a row. Give the preview's ids in rows, or the numbers to leave out in skip.`,
    );
  const current = new Set(rows.map(({ id }) => id));
  const { length } = [...previewed].filter((id) => !current.has(id));
  if (length)
    throw new LazyError(
      "edit_conflict",
      `${plural(length, "row")} changed or went away after the preview, so nothing was imported. Preview again.`,
    );
}

function taskOf({ id, goal, prompt, issue, ref }: Planned) {
  return {
    goal,
    prompt,
    issue: issue?.number ?? null,
    issueUrl: issue?.url ?? null,
    importedRef: ref,
    importedGoal: goal,
    importedDigest: id,
  };
}
