/** The uncommitted changes when a file was attached. Each entry stands for one path with its new content. */
export type Uncommitted = { edits: string[]; additions: string[] };

/**
 * Whether a file shows other work than the branch now has. Agents usually attach first and commit afterwards,
 * so committing what the worktree already held outdates nothing. Discarding an edit does, but a new file
 * that was never committed is taken for scratch.
 */
export function isFileOutdated(
  then: Uncommitted,
  now: { committedSince: string[]; isClean: boolean },
): boolean {
  const [held, committed] = [new Set([...then.edits, ...then.additions]), new Set(now.committedSince)];
  if (now.committedSince.some((change) => !held.has(change))) return true;
  return now.isClean && then.edits.some((edit) => !committed.has(edit));
}
