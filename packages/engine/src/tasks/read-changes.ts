import { LazyError } from "@lazy/core/errors";
import { LIMITS } from "@lazy/core/limits";
import type { ChangedFile, Patch } from "@lazy/core/tasks/views";
import { shaInput } from "@lazy/core/text/inputs";
import { changedFiles, readPatch } from "@lazy/git/diff";
import { resolveCommit } from "@lazy/git/refs";
import { z } from "zod";
import type { Steerer } from "../access/caller";
import { findTask, taskInput } from "../access/scope";
import type { Engine } from "../engine";
import { repoOf } from "../projects/places";

export type Changes = { base: string | null; head: string | null; files: ChangedFile[] };

/** The files that the task changes. Patches come on demand. */
export async function listChanges(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof taskInput>,
): Promise<Changes> {
  const { base, head, projectId } = (await findTask(engine, caller, input, "read")).task;
  return { base, head, files: base && head ? await changedFiles(repoOf(engine, projectId), base, head) : [] };
}

const pathInput = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/);

export const showPatchInput = taskInput.extend({
  /** As the list of changes gave them, so that a patch fits its list even if the branch has moved. */
  base: shaInput.nullish(),
  head: shaInput.nullish(),
  /** With none, the patch of the whole task. */
  path: pathInput.optional(),
  old_path: pathInput.nullish(),
});

export async function showPatch(
  engine: Engine,
  caller: Steerer,
  input: z.infer<typeof showPatchInput>,
): Promise<Patch> {
  const { task } = await findTask(engine, caller, input, "read");
  const repo = repoOf(engine, task.projectId);
  const commit = async (named: string | null | undefined, own: string | null) => {
    if (!named || named === own) return own;
    const found = await resolveCommit(repo, named);
    if (!found)
      throw new LazyError("not_found", `Commit ${named} not found in this project. Load the changes again.`);
    return found;
  };
  const [base, head] = await Promise.all([commit(input.base, task.base), commit(input.head, task.head)]);
  if (!base || !head) return { patch: "", truncated: false };
  const paths = [input.path ?? [], input.old_path ?? []].flat();
  return readPatch(
    repo,
    { base, head, paths },
    paths.length ? LIMITS.filePatchBytes : LIMITS.wholePatchBytes,
  );
}
