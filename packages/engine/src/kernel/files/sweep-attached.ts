import { hashedFilePath, listHashedFiles } from "@lazy/git/hashed-files";
import { isBackupRunning } from "../backup-lock";
import type { Engine } from "../engine";
import { lockTaskRow } from "../locks";
import type { Task } from "../task";
import { transact } from "../transact";
import { removePieces } from "./conversation-files";
import { attachedFolder } from "./file-store";

/** Removes the task's attached files that no row names. False if a backup may still need them. */
export async function sweepAttached(engine: Engine, task: Pick<Task, "id" | "projectId">): Promise<boolean> {
  const folder = attachedFolder(engine.env, task.projectId, task.id);
  const stored = await listHashedFiles(folder);
  if (stored.length === 0) return true;
  return transact(engine, async (change) => {
    await lockTaskRow(change, task.id);
    const rows = await change.tx.attachedFile.findMany({ where: { taskId: task.id }, select: { oid: true } });
    const unused = stored.filter(({ oid }) => !rows.some((row) => row.oid === oid));
    if (unused.length > 0 && (await isBackupRunning(change.tx))) return false;
    await removePieces(unused.map(({ oid }) => hashedFilePath(folder, oid)));
    return true;
  });
}
