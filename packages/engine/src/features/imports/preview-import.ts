import type { ImportPreview } from "@lazy/core/imports/views";
import type { Person } from "../../kernel/access/caller";
import { findProject } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { findPlace } from "../tasks/find-place";
import { type ImportInput, planImport, readImport } from "./read-import";

/** What an import would do now. It writes nothing. */
export async function previewImport(
  engine: Engine,
  caller: Person,
  input: ImportInput,
): Promise<ImportPreview> {
  const scope = await findProject(engine, caller, input.project, "steer");
  await findPlace(engine, caller, scope, input.parent);
  const source = await readImport(engine, scope, input);
  const rows = await planImport(engine.db, scope.project.id, source, input);
  return { ...source, rows: rows.map(({ ref: _ref, body: _body, ...row }) => row) };
}
