import { readdir, rm } from "node:fs/promises";
import { LIMITS } from "@lazy/core/limits";
import { looksLikeId } from "@lazy/core/tasks/codes";
import { isBackupRunning } from "../../kernel/backup-lock";
import type { Engine } from "../../kernel/engine";
import { uploadsFolder } from "../../kernel/files/file-store";
import { enqueueUploadSweep, UNHELD } from "../../kernel/files/uploads";
import { lockProject } from "../../kernel/locks";
import type { JobResult } from "../../kernel/outbox";
import { transact } from "../../kernel/transact";

export const UNSENT_MS = LIMITS.unsentUploadDays * 24 * 3600_000;
const DURING_A_BACKUP = { retryInMs: 30_000 };

/** Removes the uploads that nothing holds, once they are old enough, and then the files that have no row. */
export async function sweepUploads(engine: Engine, projectId: string): Promise<JobResult> {
  const folders = await readdir(uploadsFolder(engine.env, projectId)).catch(() => []);
  const kept = await transact(engine, async (change) => {
    const { tx, now } = change;
    // An upload's folder is made under this lock, so each of those listed has its row by now, or never will.
    await lockProject(change, projectId);
    const unheld = { projectId, ...UNHELD };
    await tx.upload.deleteMany({ where: { ...unheld, createdAt: { lte: new Date(+now - UNSENT_MS) } } });
    const oldest = await tx.upload.findFirst({ where: unheld, orderBy: { createdAt: "asc" } });
    // Not a retry of this job, or each removal would add another that never ends.
    if (oldest) await enqueueUploadSweep(change, projectId, new Date(+oldest.createdAt + UNSENT_MS));
    return tx.upload.findMany({ where: { projectId }, select: { id: true } });
  });
  const ids = new Set(kept.map(({ id }) => id));
  const unused = folders.filter((name) => looksLikeId(name) && !ids.has(name));
  if (unused.length > 0 && (await isBackupRunning(engine.db))) return DURING_A_BACKUP;
  for (const id of unused)
    await rm(uploadsFolder(engine.env, projectId, id), { recursive: true, force: true });
  return "done";
}
