/** The commits, given oldest first, that cancel out: each that a later one reverts, and that later one. */
export function cancelledCommits(commits: { sha: string; message: string }[]): Set<string> {
  const known = new Set(commits.map(({ sha }) => sha));
  const cancelled = new Set<string>();
  // Newest first, so that a revert which was itself reverted cancels nothing.
  for (const { sha, message } of commits.toReversed()) {
    const reverted = /^This reverts commit (\w+)\.$/m.exec(message)?.[1];
    if (reverted && known.has(reverted) && !cancelled.has(sha)) cancelled.add(sha).add(reverted);
  }
  return cancelled;
}
