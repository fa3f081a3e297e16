import { type EvidenceFile, FILES_PATH, viewerQuery } from "@lazy/core/evidence/files";
import { LIMITS } from "@lazy/core/limits";
import { transferEach } from "@lazy/git/hashed-files";
import type { Engine } from "../kernel/engine";
import { kindOf } from "../kernel/files/content-type";
import { taskUrl } from "../kernel/places";
import { isOutdated } from "./file-freshness";

/**
 * A task's attached files, then those of its subtasks that were not closed, each oldest first. A subtask's
 * file is judged by the subtask's own branch. A task with none costs one statement.
 */
export async function evidenceFiles(engine: Engine, { id }: { id: string }): Promise<EvidenceFile[]> {
  const listed = await engine.db.$queryRaw<{ id: string; unaccepted: boolean }[]>`
    WITH RECURSIVE tree AS (
      SELECT ${id}::uuid AS id, false AS unaccepted, 0 AS depth
      UNION ALL
      SELECT child.id, tree.unaccepted OR child.status <> 'complete', depth + 1
      FROM tree JOIN "Task" child ON child."parentId" = tree.id AND child.status <> 'abandoned')
    SELECT file.id, unaccepted FROM tree JOIN "AttachedFile" file ON file."taskId" = tree.id
    ORDER BY depth, file."createdAt", file.name LIMIT ${LIMITS.attachedFilesListed}`;
  if (listed.length === 0) return [];

  const branch = { select: { projectId: true, base: true, head: true, looseCommit: true } };
  const project = { select: { slug: true, team: { select: { slug: true } } } };
  const accepts = { where: { state: "landed" }, select: { createdAt: true } } as const;
  const rows = await engine.db.attachedFile.findMany({
    where: { id: { in: listed.map((file) => file.id) } },
    omit: { edits: true, additions: true },
    include: { task: { select: { code: true, status: true, accepts, branch, project } } },
  });
  const views = new Map<string, Omit<EvidenceFile, "unaccepted">>();
  await transferEach(rows, async ({ task, ...row }) => {
    const named = { name: row.name, task: task.code, by_reviewer: row.byReviewer };
    const taskPage = taskUrl(engine, { team: task.project.team, project: task.project }, task.code);
    // A reopen moves the base past all earlier work, so comparing commits would miss what came after the file.
    const landings = task.accepts.filter(({ createdAt }) => createdAt >= row.createdAt).length;
    const wasReopened = landings > (task.status === "complete" ? 1 : 0);
    views.set(row.id, {
      ...named,
      caption: row.caption,
      head: row.head,
      uncommitted: row.uncommitted,
      outdated: wasReopened || !task.branch || (await isOutdated(engine, row, task.branch)),
      url: `${engine.env.publicUrl}${FILES_PATH}/${row.id}/${encodeURIComponent(row.name)}`,
      page: taskPage + viewerQuery(named),
      kind: kindOf(row.contentType),
      bytes: row.bytes,
      turn: row.turn,
      created_at: row.createdAt.toISOString(),
    });
  });
  return listed.flatMap(({ id, unaccepted }) => {
    const view = views.get(id);
    return view ? { ...view, unaccepted } : [];
  });
}
