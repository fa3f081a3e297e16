import { followLines, hunksOf, type Lines, type Side } from "@lazy/core/changes/lines";
import type { LineCommentView } from "@lazy/core/changes/views";
import { LIMITS } from "@lazy/core/limits";
import { lineInput, shaInput } from "@lazy/core/text/inputs";
import type { LineComment } from "@lazy/db/client";
import { readPatch } from "@lazy/git/diff";
import { resolveCommit } from "@lazy/git/refs";
import { z } from "zod";
import type { Person } from "../../kernel/access/caller";
import { findTask, taskInput } from "../../kernel/access/scope";
import type { Engine } from "../../kernel/engine";
import { repoOf } from "../../kernel/places";
import { sha256 } from "../../kernel/secrets";
import { transact } from "../../kernel/transact";
import { findCommit, pathInput } from "./read-changes";

export const lineCommentsInput = taskInput.extend({ base: shaInput, head: shaInput });

/** The sent comments and the caller's pending ones, each positioned in the diff from `base` to `head`. */
export async function listLineComments(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof lineCommentsInput>,
): Promise<LineCommentView[]> {
  const { task } = await findTask(engine, caller, input, "read");
  const rows = await engine.db.lineComment.findMany({
    where: { taskId: task.id, OR: [{ authorId: caller.userId }, { sentInTurn: { not: null } }] },
    include: { author: { select: { name: true } } },
    orderBy: { createdAt: "asc" },
  });
  if (!rows.length) return [];
  const repo = repoOf(engine, task.projectId);
  const shown = { old: await findCommit(repo, input.base), new: await findCommit(repo, input.head) };
  const kept = new Set<string>();
  for (const commit of new Set(rows.map((row) => row.commit)))
    if (await resolveCommit(repo, commit)) kept.add(commit);

  const views: LineCommentView[] = [];
  for (const row of rows) {
    const { id, path, commit, snippet, text } = row;
    const side = row.side as Side;
    views.push({
      id,
      path,
      side,
      lines: kept.has(commit) ? await placeIn(repo, row, shown[side]) : null,
      written: { from: row.fromLine, to: row.toLine, commit, snippet },
      text,
      author: row.author.name,
      sent_in_turn: row.sentInTurn,
      created_at: row.createdAt.toISOString(),
    });
  }
  return views;
}

async function placeIn(
  repo: string,
  { commit, path, fromLine, toLine }: LineComment,
  head: string,
): Promise<Lines | null> {
  const lines = { from: fromLine, to: toLine };
  if (commit === head) return lines;
  const { patch, truncated } = await readPatch(
    repo,
    { base: commit, head, paths: [path], context: 0 },
    LIMITS.filePatchBytes,
  );
  return truncated || /^Binary files /m.test(patch) ? null : followLines(lines, hunksOf(patch));
}

/** Each path that the caller has ticked, with the version that they saw. */
export async function listViewed(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof taskInput>,
): Promise<[string, string][]> {
  const { task } = await findTask(engine, caller, input, "read");
  const rows = await engine.db.viewedFile.findMany({ where: { taskId: task.id, userId: caller.userId } });
  return rows.map(({ path, version }) => [path, version]);
}

const tickInput = z.object({ path: pathInput, version: lineInput(LIMITS.nameChars).nullable() });

export const markViewedInput = taskInput.extend({
  ...tickInput.shape,
  /** Further files, such as the rest of a walkthrough's group. */
  more: z
    .array(tickInput)
    .max(LIMITS.ticksPerRequest - 1)
    .optional(),
});

/** A version of null takes the tick away. */
export async function markViewed(
  engine: Engine,
  caller: Person,
  input: z.infer<typeof markViewedInput>,
): Promise<void> {
  const { task } = await findTask(engine, caller, input, "steer");
  const own = { taskId: task.id, userId: caller.userId };
  // A path can be longer than an index allows.
  const ticks = [input, ...(input.more ?? [])].map(({ path, version }) => ({
    pathDigest: sha256(path),
    path,
    version,
  }));
  await transact(engine, async ({ tx }) => {
    await tx.viewedFile.deleteMany({
      where: { ...own, pathDigest: { in: ticks.map(({ pathDigest }) => pathDigest) } },
    });
    await tx.viewedFile.createMany({
      data: ticks.flatMap(({ version, ...tick }) => (version === null ? [] : { ...own, ...tick, version })),
      skipDuplicates: true,
    });
  });
}
